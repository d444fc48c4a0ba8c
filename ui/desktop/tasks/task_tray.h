#pragma once

#include "models/fleet/fleet.h"
#include "ui/desktop/tasks/overlays.h"
#include <QDeadlineTimer>
#include <QProgressBar>
#include <QTimer>

namespace hpcdeck::desktop {

// The window's last line: the newest task, and whether alerts are on. It opens the list of all tasks on
// demand, and shows the question that belongs to the place on screen.
class TaskTray : public QFrame {
public:
    // Its overlays lie over `page`.
    TaskTray(fleet::Fleet& fleet, QWidget& page);

    // A cluster's name, or another place of the window.
    void setPlace(const QString& place);

private:
    struct Known {
        QString origin; // The place from which it was started.
        bool hasOpenedSheet = false;
    };

    void follow();
    void noteTasks(const QList<tasks::Task*>& tasks);
    // That of the newest task, or else that of the cluster's login.
    tasks::Prompt* nextQuestion(bool ofAnyPlace) const;
    void showLine();
    void showAlertStatus();
    void dismissGoodNews();

    fleet::Fleet& m_fleet;
    QString m_place;
    QHash<const tasks::Task*, Known> m_known;
    bool m_isSheetOpen = false;
    bool m_isQuestionAside = false;
    bool m_showsAnyQuestion = false;
    QPointer<tasks::Prompt> m_question;
    Mark* m_mark;
    Text* m_title;
    Text* m_step;
    QProgressBar* m_bar;
    QPushButton* m_answer;
    QPushButton* m_dismiss;
    QPushButton* m_details;
    QPushButton* m_alerts;
    TaskSheet* m_sheet;
    QuestionLayer* m_layer;
    QTimer m_clock;
    QTimer m_fade;
    QDeadlineTimer m_alertStatusAge{0};
};

} // namespace hpcdeck::desktop
