#pragma once

#include "models/actions/cluster_actions.h"
#include "ui/desktop/cluster/view_group.h"
#include "ui/desktop/widgets/parts.h"

#include <QTabWidget>

namespace hpcdeck::desktop {

// One cluster: its name and health, and its tabs.
class ClusterPage : public QWidget, public Destination {
    Q_OBJECT

public:
    ClusterPage(fleet::Fleet& fleet, const QString& name);

    void reveal(const tables::Link& link) override;
    tables::Link location() const override;
    void carryOut(const actions::ClusterAction& action, actions::Agreement agreement);

Q_SIGNALS:
    void changeRequested();
    void copyRequested();

private:
    void showView(const QString& view);
    void addViews();
    // Empty for a view that the window does not have by itself.
    ViewGroup::Maker makerOf(const tables::ViewSpec& view);
    ViewGroup& group(int index) const { return *static_cast<ViewGroup*>(m_tabs->widget(index)); }
    ViewGroup& currentGroup() const { return group(m_tabs->currentIndex()); }
    void showNthTab(int number);
    void followChoice();
    void showAge();
    void present();
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* /*event*/) override { present(); }

    fleet::Fleet& m_fleet;
    QString m_name;
    Mark* m_mark;
    Text* m_health;
    Text* m_where;
    Text* m_age;
    Text* m_stale;
    Mark* m_staleMark;
    QPushButton* m_retry;
    QPushButton* m_start;
    QFrame* m_staleCard;
    QTabWidget* m_tabs;
    QPushButton* m_terminal;
};

} // namespace hpcdeck::desktop
