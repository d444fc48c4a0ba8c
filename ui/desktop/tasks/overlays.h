#pragma once

#include "ui/desktop/tasks/question_panel.h"
#include "ui/desktop/tasks/task_card.h"

namespace hpcdeck::desktop {

// It lies over a page, and takes no room from it.
class Overlay : public QFrame {
public:
    // The page must be in its window already.
    explicit Overlay(QWidget& page);

protected:
    // Called when the page's size changes, or that of the content.
    virtual void place(const QRect& page) = 0;
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget& m_page;
};

// The one question on screen, over the dimmed page.
class QuestionLayer : public Overlay {
    Q_OBJECT

public:
    explicit QuestionLayer(QWidget& page);

    // It hides itself for null.
    void follow(tasks::Prompt* prompt);

Q_SIGNALS:
    // The operator has clicked beside the card, to look at the page first.
    void putAside();

private:
    void place(const QRect& page) override;
    void mousePressEvent(QMouseEvent* event) override;
    bool focusNextPrevChild(bool next) override;

    QuestionPanel* m_panel;
    QPointer<QWidget> m_focusBefore;
};

// A card for each task, the newest first, at the foot of the page.
class TaskSheet : public Overlay {
public:
    TaskSheet(QWidget& page, tasks::TaskQueue& queue);

    void setTasks(const QList<tasks::Task*>& tasks);

private:
    void place(const QRect& page) override;

    tasks::TaskQueue& m_queue;
    QVBoxLayout* m_list;
    QHash<const tasks::Task*, TaskCard*> m_cards;
};

} // namespace hpcdeck::desktop
