#pragma once

#include "models/tasks/task.h"

namespace hpcdeck::tasks {

// Every task that is queued or running, and those that have ended and are not dismissed yet. A task starts
// once every earlier one that it conflicts with has ended. None is ever refused or dropped.
class TaskQueue : public QObject {
    Q_OBJECT

public:
    // Cancels all, and waits for them.
    ~TaskQueue() override;

    // It takes the place of those on its subject that have ended.
    Task* add(Task::Spec spec);
    // One that has not ended stays.
    void dismiss(Task* task);

    // Oldest first, without those whose review was declined.
    QList<Task*> all() const;
    QList<Task*> on(const QString& subject) const;
    QList<Task*> unfinished() const;
    bool isWorking() const { return !unfinished().isEmpty(); }
    void cancelAll();
    // Declines every question from now on, as nobody is left to answer.
    void leaveUnattended();

Q_SIGNALS:
    void changed(const QString& subject);
    void finished(hpcdeck::tasks::Task* task);

private:
    void startWhatCan();

    QList<Task*> m_tasks;
    bool m_unattended = false;
};

} // namespace hpcdeck::tasks
