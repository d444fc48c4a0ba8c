#pragma once

#include "models/tasks/task.h"
#include "ui/terminal/form_view.h"
#include "ui/terminal/page.h"
#include "ui/terminal/question_view.h"
#include <QTimer>

#include <QPointer>

namespace hpcdeck::terminal {

// A task's question, its progress, and then its outcome. Leaving the page leaves the task running.
class TaskPage : public Page {
public:
    TaskPage(Deck& deck, tasks::Task* task);

    const tasks::Task* task() const { return m_task; }
    QString title() const override { return m_task ? m_task->title() : QString(); }
    QString note() const override;
    paint::Element draw(QSize size) override;
    QList<Binding> bindings() override;
    bool take(const Key& key) override;
    bool isAsking() const override { return m_task && m_task->isAsking(); }

    // Takes the place of going back, once the task has changed something or succeeded.
    std::function<void()> onLeave;
    // Takes the place of showing an error that has changed nothing.
    std::function<void(const Error&)> onRefusal;

private:
    paint::Elements headLines(int width) const;
    paint::Elements bodyLines(int width) const;
    void finish();
    void leave();

    QPointer<tasks::Task> m_task;
    QuestionView m_question{deck()};
    FormView m_form{deck()};
    QTimer m_settling;
    paint::Scroll m_scroll;
    int m_lines = 0;
};

} // namespace hpcdeck::terminal
