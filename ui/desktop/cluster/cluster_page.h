#pragma once

#include "ui/desktop/cluster/cluster_tab.h"
#include "ui/desktop/widgets/question_panel.h"
#include "ui/desktop/widgets/task_panel.h"

#include <QMenu>
#include <QTabWidget>

namespace hpcdeck {

// One cluster: its name and health, whatever asks for the operator, and its tabs.
class ClusterPage : public QWidget {
    Q_OBJECT

public:
    ClusterPage(Fleet& fleet, const QString& name);
    // The filter goes to the tab's table, if it has one.
    void showTab(const QString& title, const QString& filter = {});

Q_SIGNALS:
    void changeRequested();
    void copyRequested();

private:
    QPushButton* makeMenu();
    void addTab(const QString& title, std::function<QWidget*()> make);
    void present();
    void showEvent(QShowEvent* event) override;

    Fleet& m_fleet;
    QString m_name;
    Mark* m_mark;
    Text* m_health;
    Text* m_where;
    Text* m_stale;
    QFrame* m_staleCard;
    QuestionPanel* m_login;
    QFrame* m_loginCard;
    QTabWidget* m_tabs;
    QPushButton* m_terminal;
    QList<std::function<QWidget*()>> m_makers;
};

} // namespace hpcdeck
