#pragma once

#include "models/live/fleet.h"
#include "ui/desktop/widgets/finding_list.h"
#include "ui/desktop/widgets/question_panel.h"

#include <QProgressBar>

namespace hpcdeck {

// The task on one subject: its question, its steps and resources while it runs, and then how it ended.
class TaskPanel : public QFrame {
public:
    // Where it `fills` a page, the page has its own way to leave a finished task.
    explicit TaskPanel(Fleet& fleet, bool fills = false);
    void setSubject(const QString& subject);

private:
    void showTask();
    void showOutcome(const Task& task);

    Fleet& m_fleet;
    bool m_fills;
    QString m_subject;
    Mark* m_mark;
    Text* m_title;
    Text* m_step;
    Text* m_why;
    Text* m_advice;
    Text* m_warnings;
    QProgressBar* m_bar;
    QPushButton* m_cancel;
    QPushButton* m_dismiss;
    QWidget* m_heading;
    QuestionPanel* m_question;
    TableView* m_resources;
    FindingList* m_findings;
    QScrollArea* m_findingsArea;
    QTimer m_clock;
};

} // namespace hpcdeck
