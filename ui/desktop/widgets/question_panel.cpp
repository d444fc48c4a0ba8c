#include "ui/desktop/widgets/question_panel.h"

#include "models/details/question_details.h"
#include "models/tables/record_tables.h"

#include <QShortcut>

namespace hpcdeck::desktop {

QuestionPanel::QuestionPanel()
    : m_title(new Text({}, "heading")), m_detail(new Text), m_command(new Text({}, "code")),
      m_lossTitle(new Text({}, "alarm")), m_losses(new Text({}, "strong")),
      m_lossCard(card(column({m_lossTitle, m_losses}, tight), "loss")), m_sum(new Text({}, "muted", false)),
      m_changes(new TableView("plan")), m_typed(new QLineEdit),
      m_accept(button(
          "Accept", [this] { answer(true); }, "primary"))
{
    m_detail->setObjectName("outline");
    m_losses->setObjectName("losses");
    m_command->setObjectName("command");
    m_accept->setToolTip("Ctrl+Enter");
    connect(new QShortcut(QKeySequence("Ctrl+Return"), m_accept), &QShortcut::activated, m_accept,
            &QPushButton::click);
    m_typed->setObjectName("answer");
    m_typed->setAccessibleName("Answer");
    m_changes->setMinimumHeight(3 * margin);
    connect(m_typed, &QLineEdit::returnPressed, m_accept, &QPushButton::click);
    connect(m_typed, &QLineEdit::textChanged, this,
            [this](const QString& text) { m_accept->setEnabled(m_word.isEmpty() || text == m_word); });
    m_changes->setSelectionMode(QAbstractItemView::NoSelection);
    QPushButton* decline = button("Cancel", [this] { answer(false); });
    decline->setObjectName("Decline");
    setLayout(column({m_title, m_detail, m_lossCard, m_command, m_changes,
                      row({m_sum, Stretch(), m_typed, decline, m_choices, m_accept})}));
    hide();
}

void QuestionPanel::follow(tasks::Prompt* prompt)
{
    if (prompt == m_prompt) {
        return;
    }
    if (m_prompt) {
        disconnect(m_prompt, nullptr, this, nullptr);
    }
    m_prompt = prompt;
    if (prompt != nullptr) {
        connect(prompt, &tasks::Prompt::changed, this, &QuestionPanel::showQuestion);
    }
    showQuestion();
}

void QuestionPanel::showQuestion()
{
    const std::optional<Question> asked = m_prompt ? m_prompt->question() : std::nullopt;
    setVisible(asked.has_value());
    if (!asked) {
        return;
    }
    const bool isSecret = asked->kind == Question::Kind::Secret;
    const bool isGrave = !asked->word.isEmpty() || asked->kind == Question::Kind::Consent || asked->isGrave;
    const QStringList losses = details::lossesOf(*asked);
    m_word = asked->word;
    m_title->put(asked->title);
    m_detail->put(details::outlineOf(*asked));
    m_command->put(asked->command);
    m_lossTitle->put(details::lossesTitleOf(*asked));
    m_losses->put(losses.join('\n'));
    m_lossCard->setVisible(!losses.isEmpty());
    m_sum->put(asked->changes.isEmpty() ? QString() : "Plan: " + tables::sumOf(asked->changes));
    m_changes->setVisible(!asked->changes.isEmpty());
    m_changes->rows().setTable(tables::changesTable(details::gravestFirst(asked->changes)));

    m_typed->setVisible(asked->isTyped());
    m_typed->setFixedWidth(asked->kind == Question::Kind::Text ? 400 : 240);
    m_typed->setEchoMode(isSecret ? QLineEdit::Password : QLineEdit::Normal);
    m_typed->setPlaceholderText(m_word.isEmpty() ? asked->example : "Type " + m_word + " to go on");
    m_typed->clear();
    m_accept->setText(details::verbOf(*asked));
    m_accept->setEnabled(m_word.isEmpty());
    showChoices(*asked);
    setRole(m_accept, "role", isGrave ? "danger" : "primary");
    // A question that arrives by itself must not take keys that are meant for something else.
    if (m_typed->isVisible()) {
        m_typed->setFocus();
    }
}

void QuestionPanel::showChoices(const Question& question)
{
    clear(m_choices);
    for (const Choice& choice : question.choices) {
        m_choices->addWidget(button(choice.title, [this, key = choice.key] { answer(true, key); }));
    }
    m_accept->setVisible(question.kind != Question::Kind::Choice);
}

void QuestionPanel::answer(bool accepted, const QString& choice)
{
    Secret typed(m_typed->text());
    m_typed->setText({});
    if (m_prompt) {
        m_prompt->answer({accepted, std::move(typed), choice});
    }
}

} // namespace hpcdeck::desktop
