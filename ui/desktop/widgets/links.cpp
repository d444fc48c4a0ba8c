#include "ui/desktop/widgets/links.h"

#include "models/actions/cluster_actions.h"
#include "services/core/text.h"

#include <QClipboard>
#include <QGuiApplication>

namespace hpcdeck::desktop {

void openLink(const QWidget* from, const tables::Link& link, actions::Agreement agreement)
{
    if (auto* opener = dynamic_cast<LinkOpener*>(from->window())) {
        opener->open(link, agreement);
    }
}

void openShell(const QWidget* from, const QString& cluster, const QStringList& flags)
{
    if (auto* opener = dynamic_cast<LinkOpener*>(from->window())) {
        opener->openShell(cluster, flags);
    }
}

QAction* addItem(QMenu& menu, const QString& text, const std::function<void()>& chosen)
{
    const QString fitted = menu.fontMetrics().elidedText(printable(text.left(200)), Qt::ElideRight, 420);
    return menu.addAction(QString(fitted).replace('&', "&&"), &menu, chosen);
}

void addLinks(QMenu& menu, const QList<tables::Link>& links)
{
    for (const tables::Link& link : links) {
        addItem(menu, link.title, [owner = menu.parentWidget(), link] { openLink(owner, link); });
    }
}

void addClusterActions(QMenu& menu, const Cluster& cluster)
{
    for (const actions::ClusterAction& action : actions::actionsFor(cluster)) {
        if (action.startsGroup) {
            menu.addSeparator();
        }
        addLinks(menu, {{.title = action.title, .cluster = cluster.name, .action = action.name}});
    }
}

void addCopy(QMenu& menu, const QString& title, const QString& text)
{
    addItem(menu, title, [text] { QGuiApplication::clipboard()->setText(text); });
}

void popUp(QWidget* owner, const QPoint& onScreen, const std::function<void(QMenu&)>& fill)
{
    auto* menu = new QMenu(owner);
    menu->setObjectName("context menu");
    menu->setAccessibleName("Context menu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fill(*menu);
    menu->popup(onScreen);
}

} // namespace hpcdeck::desktop
