#pragma once

#include "ui/desktop/widgets/task_card.h"

namespace hpcdeck::desktop {

// A card for each task on one subject, the oldest first. With none it takes no room.
class TaskPanel : public QWidget {
public:
    TaskPanel(tasks::TaskQueue& queue, QString subject);

private:
    void showTasks();

    tasks::TaskQueue& m_queue;
    QString m_subject;
    QHash<const tasks::Task*, TaskCard*> m_cards;
};

} // namespace hpcdeck::desktop
