#pragma once

#include "models/tasks/prompt.h"
#include "ui/desktop/tasks/task_form.h"
#include "ui/desktop/widgets/parts.h"
#include "ui/desktop/widgets/table_view.h"

#include <QLineEdit>
#include <QPointer>
#include <QTimer>

namespace hpcdeck::desktop {

// A task's question as one card: a form, a plan or command to review, a host key, a password. Its buttons are
// off for a moment after it appears, so that no click or key that was meant for what was there before answers
// it.
class QuestionPanel : public QFrame {
public:
    QuestionPanel();
    // It hides itself while the prompt, which may be null, has no question.
    void follow(tasks::Prompt* prompt);
    // As small as its content allows. What does not fit in the room is scrolled.
    QSize sizeWithin(const QSize& room) const;

private:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void takeFocus();
    void showForm();
    void settle();
    void enableAnswers();
    void showQuestion();
    void showChoices(const Question& question);
    void answer(bool accepted, const QString& choice = {});

    QPointer<tasks::Prompt> m_prompt;
    Text* m_title;
    Text* m_detail;
    Text* m_command;
    Text* m_lossTitle;
    Text* m_losses;
    QFrame* m_lossCard;
    Text* m_sum;
    TableView* m_changes;
    QLineEdit* m_typed;
    QPushButton* m_accept;
    QPushButton* m_decline;
    QHBoxLayout* m_choices = row({});
    QVBoxLayout* m_formHolder = column({});
    TaskForm* m_form = nullptr;
    QWidget* m_body = nullptr;
    QTimer m_settling;
    QString m_word;
};

} // namespace hpcdeck::desktop
