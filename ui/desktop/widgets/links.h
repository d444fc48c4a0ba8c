#pragma once

#include "models/actions/start_task.h"
#include "models/tables/link.h"

#include <QMenu>

namespace hpcdeck::desktop {

// The window, as the widgets in it see it.
class LinkOpener {
public:
    virtual ~LinkOpener() = default;
    virtual void open(const tables::Link& link, actions::Agreement agreement) = 0;
    virtual void openShell(const QString& cluster, const QStringList& flags) = 0;
};

// A page that a link can lead into, and that Back can return to.
class Destination {
public:
    virtual ~Destination() = default;
    virtual void reveal(const tables::Link& link) = 0;
    // The view, filter and row that it shows.
    virtual tables::Link location() const = 0;
};

// In the window that holds the widget.
void openLink(const QWidget* from, const tables::Link& link,
              actions::Agreement agreement = actions::Agreement::ToAsk);

// A terminal with `hpcdeck ssh CLUSTER` and these flags.
void openShell(const QWidget* from, const QString& cluster, const QStringList& flags);

// The text may be a cluster's: it is shown as it is.
QAction* addItem(QMenu& menu, const QString& text, const std::function<void()>& chosen);
void addLinks(QMenu& menu, const QList<tables::Link>& links);
// All that can be done to the cluster as a whole.
void addClusterActions(QMenu& menu, const Cluster& cluster);
void addCopy(QMenu& menu, const QString& title, const QString& text);
// Opens a context menu, which deletes itself.
void popUp(QWidget* owner, const QPoint& onScreen, const std::function<void(QMenu&)>& fill);

} // namespace hpcdeck::desktop
