#include "ui/desktop/widgets/question_panel.h"

#include "models/details/question_details.h"
#include "models/tables/record_tables.h"

#include <QApplication>
#include <QKeyEvent>
#include <QShortcut>

namespace hpcdeck::desktop {

QuestionPanel::QuestionPanel()
    : m_title(new Text({}, "heading")), m_detail(new Text), m_command(new Text({}, "code")),
      m_lossTitle(new Text({}, "alarm")), m_losses(new Text({}, "strong")),
      m_lossCard(card(column({m_lossTitle, m_losses}, tight), "loss")), m_sum(new Text({}, "muted", false)),
      m_changes(new TableView("plan")), m_typed(new QLineEdit),
      m_accept(button(
          "Accept", [this] { answer(true); }, "primary")),
      m_decline(button("Cancel", [this] { answer(false); }))
{
    m_detail->setObjectName("outline");
    m_losses->setObjectName("losses");
    m_command->setObjectName("command");
    m_accept->setToolTip("Ctrl+Enter");
    auto* shortcut = new QShortcut(QKeySequence("Ctrl+Return"), m_accept);
    shortcut->setAutoRepeat(false);
    connect(shortcut, &QShortcut::activated, m_accept, &QPushButton::click);
    m_typed->setObjectName("answer");
    m_typed->setAccessibleName("Answer");
    m_changes->setMinimumHeight(3 * margin);
    connect(m_typed, &QLineEdit::returnPressed, m_accept, &QPushButton::click);
    connect(m_typed, &QLineEdit::textChanged, this, &QuestionPanel::enableAnswers);
    m_changes->setSelectionMode(QAbstractItemView::NoSelection);
    m_decline->setObjectName("Decline");
    for (QWidget* control : QList<QWidget*>{m_typed, m_accept, m_decline}) {
        control->installEventFilter(this);
    }
    m_settling.setSingleShot(true);
    m_settling.callOnTimeout(this, &QuestionPanel::enableAnswers);
    setLayout(column({m_title, m_detail, m_lossCard, m_command, m_changes,
                      row({m_sum, Stretch(), m_typed, m_decline, m_choices, m_accept})}));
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

bool QuestionPanel::eventFilter(QObject* watched, QEvent* event)
{
    const bool isClick =
        event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
    // A run of clicks must end first.
    if (isClick && watched != m_typed && m_settling.isActive()) {
        settle();
    }
    if (event->type() != QEvent::KeyPress) {
        return false;
    }
    const auto* key = static_cast<QKeyEvent*>(event);
    return key->isAutoRepeat() && (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter);
}

void QuestionPanel::showEvent(QShowEvent* /*event*/)
{
    settle();
}

void QuestionPanel::settle()
{
    m_settling.start(std::max(QApplication::doubleClickInterval(), 400) + 200);
    enableAnswers();
}

void QuestionPanel::enableAnswers()
{
    const bool isSettled = !m_settling.isActive();
    m_accept->setEnabled(isSettled && (m_word.isEmpty() || m_typed->text() == m_word));
    m_decline->setEnabled(isSettled);
    for (int index = 0; index < m_choices->count(); ++index) {
        m_choices->itemAt(index)->widget()->setEnabled(isSettled);
    }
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
    showChoices(*asked);
    settle();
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
        QPushButton* made = button(choice.title, [this, key = choice.key] { answer(true, key); });
        made->installEventFilter(this);
        m_choices->addWidget(made);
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
