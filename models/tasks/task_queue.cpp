#include "models/tasks/task_queue.h"

namespace hpcdeck::tasks {

TaskQueue::~TaskQueue()
{
    qDeleteAll(m_tasks);
}

Task* TaskQueue::add(Task::Spec spec)
{
    for (Task* earlier : QList(m_tasks)) {
        if (earlier->subject() == spec.subject) {
            dismiss(earlier);
        }
    }

    Task* task = m_tasks.emplace_back(new Task(std::move(spec)));
    if (m_unattended) {
        task->prompt().leaveUnattended();
    }
    connect(task, &Task::changed, this, [this, task] { Q_EMIT changed(task->subject()); });
    connect(task, &Task::requeued, this, [this, task] {
        m_tasks.move(m_tasks.indexOf(task), m_tasks.size() - 1);
        startWhatCan();
    });
    connect(task, &Task::finished, this, [this, task] {
        startWhatCan();
        Q_EMIT finished(task);
    });
    startWhatCan();
    Q_EMIT changed(task->subject());
    return task;
}

void TaskQueue::startWhatCan()
{
    const QList<Task*> open = unfinished();
    for (auto task = open.begin(); task != open.end(); ++task) {
        if (!(*task)->isQueued()) {
            continue;
        }
        const auto conflicts = [&](const Task* earlier) {
            return !earlier->isFilling() && earlier->conflictsWith(**task);
        };
        const auto blocker = std::find_if(open.begin(), task, conflicts);
        if (blocker == task) {
            (*task)->start();
        } else {
            (*task)->waitFor(**blocker);
        }
    }
}

void TaskQueue::dismiss(Task* task)
{
    if (task->isFinished() && m_tasks.removeOne(task)) {
        task->deleteLater();
        Q_EMIT changed(task->subject());
    }
}

QList<Task*> TaskQueue::all() const
{
    QList<Task*> found = m_tasks;
    found.removeIf(std::mem_fn(&Task::wasDeclined));
    return found;
}

QList<Task*> TaskQueue::on(const QString& subject) const
{
    QList<Task*> found = all();
    found.removeIf([&](const Task* task) { return task->subject() != subject; });
    return found;
}

QList<Task*> TaskQueue::unfinished() const
{
    QList<Task*> found = m_tasks;
    found.removeIf([](const Task* task) { return task->isFinished(); });
    return found;
}

// The newest first, so that no queued one starts as an older one makes way.
void TaskQueue::cancelAll()
{
    const QList<Task*> open = unfinished();
    std::for_each(open.rbegin(), open.rend(), std::mem_fn(&Task::cancel));
}

void TaskQueue::leaveUnattended()
{
    m_unattended = true;
    for (Task* task : unfinished()) {
        task->prompt().leaveUnattended();
    }
}

} // namespace hpcdeck::tasks
