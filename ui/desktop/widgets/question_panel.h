#pragma once

#include "models/tasks/prompt.h"
#include "ui/desktop/widgets/parts.h"
#include "ui/desktop/widgets/table_view.h"

#include <QLineEdit>
#include <QPointer>

namespace hpcdeck::desktop {

// A working thread's question, in the page and not in a dialog: a plan or command to review, a host key, a
// password.
class QuestionPanel : public QWidget {
public:
    QuestionPanel();
    // It hides itself while the prompt, which may be null, has no question.
    void follow(tasks::Prompt* prompt);

private:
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
    QHBoxLayout* m_choices = row({});
    QString m_word;
};

} // namespace hpcdeck::desktop
