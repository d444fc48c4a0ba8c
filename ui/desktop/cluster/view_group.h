#pragma once

#include "models/tables/registry.h"
#include "ui/desktop/cluster/cluster_tab.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QStackedWidget>

namespace hpcdeck::desktop {

// One tab of a cluster: its views, with a row of buttons where there are several. A view is built when it is
// first shown.
class ViewGroup : public QWidget {
    Q_OBJECT

public:
    using Maker = std::function<QWidget*()>;

    ViewGroup();

    void addView(const tables::ViewSpec& spec, Maker make);
    // Offers the views that the cluster has. False where it has none.
    bool offerViewsOf(const Cluster& cluster);
    // False where it is none of this group's.
    bool choose(const QString& view);
    const tables::ViewSpec& current() const { return *m_views[m_choices->checkedId()].spec; }
    // Brings the current view forward. Null for one that keeps itself up to date.
    ClusterTab* showCurrent();

Q_SIGNALS:
    void chosen();

private:
    struct View {
        const tables::ViewSpec* spec;
        Maker make;
        QWidget* widget = nullptr;
    };

    QList<View> m_views;
    QButtonGroup* m_choices;
    QBoxLayout* m_buttons;
    QWidget* m_bar;
    QStackedWidget* m_stack;
};

} // namespace hpcdeck::desktop
