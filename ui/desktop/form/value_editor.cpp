#include "ui/desktop/form/value_editor.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/parts.h"

#include <QComboBox>
#include <QFontDatabase>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QWheelEvent>

namespace hpcdeck {
namespace {

// Scrolling down a long form must not change the drop-downs that pass under the pointer.
class SteadyChoice : public QComboBox {
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

} // namespace

ValueEditor::ValueEditor(ClusterForm& form, const FormRow& row) : m_form(form), m_row(row)
{
    using Kind = FormRow::Kind;
    row.kind == Kind::Choice ? makeChoice() : row.kind == Kind::Code || row.kind == Kind::Lines ? makeLines() : makeLine();
    focusProxy()->setObjectName(row.id);
    focusProxy()->setAccessibleName(row.depth == 0 ? row.label : row.id);
    setLayout(column({focusProxy()}));
}

void ValueEditor::makeChoice()
{
    setFocusProxy(m_choice = new SteadyChoice);
    m_choice->setFocusPolicy(Qt::StrongFocus);
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_choice->addItem({});
    for (const QString& choice : std::as_const(m_row.choices)) {
        m_choice->addItem(printable(choice), choice);
    }
    connect(m_choice, &QComboBox::activated, this, [this] { m_form.setText(FormRow(m_row), m_choice->currentData().toString()); });
}

void ValueEditor::makeLines()
{
    setFocusProxy(m_lines = new QPlainTextEdit);
    m_lines->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_lines->setTabChangesFocus(true);
    connect(m_lines, &QPlainTextEdit::textChanged, this, [this] { m_form.setText(FormRow(m_row), m_lines->toPlainText()); });
}

void ValueEditor::makeLine()
{
    setFocusProxy(m_line = new QLineEdit);
    if (m_row.kind != FormRow::Kind::Secret) {
        connect(m_line, &QLineEdit::textEdited, this, [this](const QString& text) { m_form.setText(FormRow(m_row), text); });
        return;
    }
    m_line->setEchoMode(QLineEdit::Password);
    connect(m_line, &QLineEdit::textEdited, this, [this](const QString& text) {
        m_line->setEchoMode(text.startsWith("vault:") ? QLineEdit::Normal : QLineEdit::Password);
        m_form.setSecret(FormRow(m_row), Secret(text.toUtf8()));
    });
    // From then on the editor shows where the secret is, and no longer holds it.
    connect(m_line, &QLineEdit::editingFinished, this, [this] { m_line->setText({}); });
}

void ValueEditor::present(const FormRow& row, const QString& problem)
{
    m_row = row;
    setRole(focusProxy(), "wrong", !problem.isEmpty());
    focusProxy()->setAccessibleDescription(problem.isEmpty() ? row.help : problem);
    const QString placeholder = printable(row.placeholder);
    if (m_choice != nullptr) {
        m_choice->setItemText(0, row.choices.contains(row.placeholder) && row.text.isEmpty() ? placeholder + " (default)"
                                 : row.text.isEmpty() || !row.item.isEmpty()                 ? placeholder
                                                                                             : "default");
        m_choice->setCurrentIndex(static_cast<int>(row.choices.indexOf(row.text)) + 1);
        setRole(m_choice, "unset", row.text.isEmpty());
    } else if (m_lines != nullptr) {
        const QSignalBlocker quiet(m_lines);
        m_lines->setPlaceholderText(placeholder);
        if (m_lines->toPlainText() != row.text) {
            m_lines->setPlainText(row.text);
        }
        m_lines->setFixedHeight(std::clamp(m_lines->blockCount() + 1, 2, 14) * m_lines->fontMetrics().lineSpacing() + apart);
    } else {
        m_line->setPlaceholderText(placeholder);
        if (row.kind != FormRow::Kind::Secret && m_line->text() != row.text) {
            m_line->setText(row.text);
            m_line->setCursorPosition(0);
        }
    }
}

} // namespace hpcdeck
