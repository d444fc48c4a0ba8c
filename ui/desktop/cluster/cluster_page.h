#pragma once

#include "models/actions/cluster_actions.h"
#include "ui/desktop/cluster/view_group.h"
#include "ui/desktop/widgets/question_panel.h"

#include <QTabWidget>

namespace hpcdeck::desktop {

// One cluster: its name and health, whatever asks for the operator, and its tabs.
class ClusterPage : public QWidget {
    Q_OBJECT

public:
    ClusterPage(fleet::Fleet& fleet, const QString& name);

    // The filter goes to the view's table, if it has one.
    void showView(const QString& view, const QString& filter = {});

Q_SIGNALS:
    void changeRequested();
    void copyRequested();

private:
    QPushButton* makeMenu();
    void carryOut(const actions::ClusterAction& action);
    void addViews();
    // Empty for a view that the window does not have by itself.
    ViewGroup::Maker makerOf(const tables::ViewSpec& view);
    ViewGroup& group(int index) const { return *static_cast<ViewGroup*>(m_tabs->widget(index)); }
    ViewGroup& currentGroup() const { return group(m_tabs->currentIndex()); }
    void showNthTab(int number);
    void followChoice();
    void showAge();
    void present();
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
    QuestionPanel* m_login;
    QFrame* m_loginCard;
    QTabWidget* m_tabs;
    QPushButton* m_terminal;
};

} // namespace hpcdeck::desktop
