#pragma once

#include "models/live/task.h"
#include "ui/terminal/page.h"
#include "ui/terminal/question_view.h"

#include <QPointer>

namespace hpcdeck {

// A task's question, its progress, and then its outcome. Leaving the page leaves the task running.
class TaskPage : public Page {
public:
    TaskPage(Deck& deck, const QString& subject);

    QString title() const override { return m_task ? m_task->title() : QString(); }
    QString note() const override;
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override;
    bool isAsking() const override { return m_task && m_task->prompt().question(); }

    // Takes the place of going back, once the task has changed something or succeeded.
    std::function<void()> onLeave;
    // Takes the place of showing an error that has changed nothing.
    std::function<void(const Error&)> onRefusal;

private:
    void finish();
    void leave();

    QPointer<Task> m_task;
    QuestionView m_question;
    paint::Scroll m_scroll;
    int m_lines = 0;
};

} // namespace hpcdeck
