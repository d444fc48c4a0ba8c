#pragma once

#include "models/tasks/task_queue.h"
#include "ui/desktop/widgets/finding_list.h"
#include "ui/desktop/widgets/log_view.h"
#include "ui/desktop/widgets/parts.h"
#include "ui/desktop/widgets/table_view.h"

#include <QProgressBar>
#include <QTimer>

namespace hpcdeck::desktop {

// One task: what it waits for, its steps, resources and output while it runs, and then how it
// ended.
class TaskCard : public QFrame {
public:
    // Where it `fills` a page, the page has its own way to leave a finished task.
    explicit TaskCard(tasks::TaskQueue& queue, bool fills = false);

    void setTask(tasks::Task* task);

private:
    void showTask();
    void showProgress();
    void showOutput();
    void showOutcome();

    QPointer<tasks::Task> m_task;
    bool m_fills;
    Mark* m_mark;
    Text* m_title;
    Text* m_step;
    Text* m_why;
    Text* m_advice;
    Text* m_warnings;
    QProgressBar* m_bar;
    QPushButton* m_cancel;
    QPushButton* m_dismiss;
    TableView* m_resources;
    LogView* m_output;
    FindingList* m_findings;
    QScrollArea* m_findingsArea;
    QTimer m_clock;
};

} // namespace hpcdeck::desktop
