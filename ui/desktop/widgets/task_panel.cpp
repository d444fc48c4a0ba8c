#include "ui/desktop/widgets/task_panel.h"

namespace hpcdeck::desktop {

TaskPanel::TaskPanel(tasks::TaskQueue& queue, QString subject) : m_queue(queue), m_subject(std::move(subject))
{
    setLayout(column({}, tight));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    connect(&queue, &tasks::TaskQueue::changed, this, [this](const QString& changed) {
        if (changed == m_subject) {
            showTasks();
        }
    });
    showTasks();
}

void TaskPanel::showTasks()
{
    QHash<const tasks::Task*, TaskCard*> gone = std::exchange(m_cards, {});
    for (tasks::Task* task : m_queue.on(m_subject)) {
        TaskCard* card = gone.take(task);
        if (card == nullptr) {
            card = new TaskCard(m_queue);
            layout()->addWidget(card);
            card->setTask(task);
        }
        m_cards[task] = card;
    }
    for (TaskCard* card : std::as_const(gone)) {
        card->hide();
        card->deleteLater();
    }
    // Without a parent yet, showing it would open a window.
    if (m_cards.isEmpty() || parentWidget() != nullptr) {
        setVisible(!m_cards.isEmpty());
    }
}

} // namespace hpcdeck::desktop
