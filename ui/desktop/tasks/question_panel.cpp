#include "ui/desktop/tasks/question_panel.h"

#include "models/details/question_details.h"
#include "models/tables/record_tables.h"
#include <QHeaderView>
#include <QScrollArea>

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
    setObjectName("question");
    setFocusPolicy(Qt::ClickFocus);
    m_title->setObjectName("question title");
    m_sum->setObjectName("question note");
    m_detail->setObjectName("outline");
    m_losses->setObjectName("losses");
    m_command->setObjectName("command");
    m_accept->setToolTip("Ctrl+Enter");
    auto* shortcut = new QShortcut(QKeySequence("Ctrl+Return"), m_accept);
    shortcut->setAutoRepeat(false);
    connect(shortcut, &QShortcut::activated, m_accept, &QPushButton::click);
    m_typed->setObjectName("answer");
    m_typed->setAccessibleName("Answer");
    connect(m_typed, &QLineEdit::returnPressed, m_accept, &QPushButton::click);
    connect(m_typed, &QLineEdit::textChanged, this, &QuestionPanel::enableAnswers);
    m_changes->setSelectionMode(QAbstractItemView::NoSelection);
    m_decline->setObjectName("Decline");
    for (QWidget* control : QList<QWidget*>{m_typed, m_accept, m_decline}) {
        control->installEventFilter(this);
    }
    m_settling.setSingleShot(true);
    m_settling.callOnTimeout(this, [this] {
        enableAnswers();
        if (hasFocus()) {
            m_decline->setFocus();
        }
    });
    m_body =
        box(column({m_detail, m_formHolder, m_lossCard, m_command, m_changes, Stretch()}, apart - tight));
    QScrollArea* area = scrolling(m_body);
    m_body->setAutoFillBackground(false);
    area->viewport()->setAutoFillBackground(false);
    QVBoxLayout* layout = column(
        {m_title, area, m_typed, row({m_sum, Stretch(), m_decline, m_choices, m_accept})}, apart - tight);
    layout->setContentsMargins(margin, apart + tight, margin, apart + tight);
    setLayout(layout);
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

QSize QuestionPanel::sizeWithin(const QSize& room) const
{
    const bool isWide = m_form != nullptr || m_changes->isVisibleTo(this);
    const QMargins edges = layout()->contentsMargins() + contentsMargins();
    const int buttons =
        layout()->itemAt(layout()->count() - 1)->minimumSize().width() + edges.left() + edges.right();
    const int width = std::min(std::max(isWide ? 780 : 580, buttons), room.width());
    const int inner = width - edges.left() - edges.right();

    int height =
        edges.top() + edges.bottom() + m_title->heightForWidth(inner) + m_decline->sizeHint().height();
    // As it would be beside a scroll bar, which could otherwise make itself necessary.
    height += std::max(m_body->layout()->totalHeightForWidth(inner - apart), 0) + 2 * layout()->spacing() + 2;
    if (m_typed->isVisibleTo(this)) {
        height += m_typed->sizeHint().height() + layout()->spacing();
    }
    return {width, std::min(height, room.height())};
}

void QuestionPanel::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Escape && !event->isAutoRepeat()) {
        m_decline->click();
    }
}

// A question that arrives by itself must not take the keys of someone who is typing elsewhere.
void QuestionPanel::takeFocus()
{
    const QWidget* before = QApplication::focusWidget();
    const bool isTypingElsewhere = before != nullptr && before->testAttribute(Qt::WA_InputMethodEnabled) &&
                                   !isAncestorOf(before) && before->isVisible();
    if (m_form != nullptr) {
        m_form->setFocus(Qt::TabFocusReason);
    } else if (m_typed->isVisibleTo(this)) {
        m_typed->setFocus();
    } else if (!isTypingElsewhere) {
        setFocus();
    }
}

bool QuestionPanel::eventFilter(QObject* watched, QEvent* event)
{
    const bool isClick =
        event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
    // A run of clicks must end first.
    if (isClick && qobject_cast<QLineEdit*>(watched) == nullptr && m_settling.isActive()) {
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
    takeFocus();
}

void QuestionPanel::settle()
{
    m_settling.start(std::max(QApplication::doubleClickInterval(), 400) + 200);
    enableAnswers();
}

void QuestionPanel::enableAnswers()
{
    // Whoever has typed in a form means that form.
    const tasks::OpenForm* form = m_prompt ? m_prompt->form() : nullptr;
    const bool isSettled = !m_settling.isActive() || (form != nullptr && form->isEdited());
    const bool isFilled = form != nullptr ? form->canBeSent() : m_word.isEmpty() || m_typed->text() == m_word;
    if (form != nullptr) {
        m_sum->put(form->missing());
    }
    m_accept->setEnabled(isSettled && isFilled);
    m_decline->setEnabled(isSettled);
    for (int index = 0; index < m_choices->count(); ++index) {
        m_choices->itemAt(index)->widget()->setEnabled(isSettled);
    }
}

void QuestionPanel::showQuestion()
{
    const std::optional<Question> asked = m_prompt ? m_prompt->question() : std::nullopt;
    showForm();
    if (!asked) {
        hide();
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
    const int rowsInSight = std::min(static_cast<int>(asked->changes.size()), 8);
    m_changes->setFixedHeight(m_changes->verticalHeader()->defaultSectionSize() * (rowsInSight + 1) + near +
                              tight);
    m_changes->rows().setTable(tables::changesTable(details::gravestFirst(asked->changes)));

    m_typed->setVisible(asked->isTyped());
    m_typed->setEchoMode(isSecret ? QLineEdit::Password : QLineEdit::Normal);
    m_typed->setPlaceholderText(m_word.isEmpty() ? QString() : "Type " + m_word + " to confirm");
    m_typed->clear();
    m_accept->setText(details::verbOf(*asked));
    m_decline->setText(details::refusalOf(*asked));
    showChoices(*asked);
    settle();
    setRole(m_accept, "role", isGrave ? "danger" : "primary");
    show();
    takeFocus();
}

void QuestionPanel::showForm()
{
    clear(m_formHolder);
    tasks::OpenForm* form = m_prompt ? m_prompt->form() : nullptr;
    m_form = form != nullptr ? new TaskForm(*form) : nullptr;
    if (m_form == nullptr) {
        return;
    }
    m_formHolder->addWidget(m_form);
    m_form->show();
    for (QLineEdit* line : m_form->findChildren<QLineEdit*>()) {
        line->installEventFilter(this);
    }
    connect(m_form, &TaskForm::submitted, m_accept, &QPushButton::click);
    connect(form, &tasks::OpenForm::changed, m_form, [this] {
        enableAnswers();
        updateGeometry();
    });
}

void QuestionPanel::showChoices(const Question& question)
{
    clear(m_choices);
    for (const Choice& choice : question.choices) {
        QPushButton* made = button(
            choice.title, [this, key = choice.key] { answer(true, key); }, choice.isGrave ? "danger" : "");
        made->installEventFilter(this);
        m_choices->addWidget(made);
        made->show();
    }
    m_accept->setVisible(question.kind != Question::Kind::Choice);
}

void QuestionPanel::answer(bool accepted, const QString& choice)
{
    Secret typed(m_typed->text());
    m_typed->setText({});
    if (m_prompt && m_prompt->form() != nullptr && accepted) {
        m_prompt->answer(m_prompt->form()->answer());
    } else if (m_prompt) {
        m_prompt->answer({accepted, std::move(typed), choice});
    }
}

} // namespace hpcdeck::desktop
