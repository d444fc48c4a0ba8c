#include "ui/desktop/form/value_editor.h"

#include "services/core/text.h"
#include "ui/desktop/widgets/parts.h"
#include <QListView>

#include <QComboBox>
#include <QFontDatabase>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QWheelEvent>

namespace hpcdeck::desktop {
namespace {

// Scrolling down a long form must not change the drop-downs that pass under the pointer.
class SteadyChoice : public QComboBox {
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

// Of a drop-down's first item, which leaves the value unset.
QString titleOfNoChoice(const forms::FormRow& row)
{
    if (!row.text.isEmpty() && row.item.isEmpty() && !row.choices.contains(row.placeholder)) {
        return "default";
    }
    const QString placeholder = printable(row.placeholder);
    return row.choices.contains(row.placeholder) ? placeholder + " (default)" : placeholder;
}

} // namespace

ValueEditor::ValueEditor(forms::ClusterForm& form, const forms::FormRow& row) : m_form(form), m_row(row)
{
    using Kind = forms::FormRow::Kind;
    if (row.kind == Kind::Choice) {
        makeChoice();
    } else if (row.kind == Kind::Code || row.kind == Kind::Lines) {
        makeLines();
    } else {
        makeLine();
    }
    focusProxy()->setObjectName(row.id);
    focusProxy()->setAccessibleName(row.depth == 0 ? row.label : row.id);
    setLayout(column({focusProxy()}));
}

void ValueEditor::makeChoice()
{
    m_choice = new SteadyChoice;
    setFocusProxy(m_choice);
    m_choice->setFocusPolicy(Qt::StrongFocus);
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_choice->addItem({});
    for (qsizetype index = 0; index < m_row.choices.size(); ++index) {
        const QString choice = m_row.choices[index];
        const QString note = m_row.notes.value(index);
        m_choice->addItem(printable(note.isEmpty() ? choice : choice + "  ·  " + note), choice);
    }
    connect(m_choice, &QComboBox::activated, this,
            [this] { m_form.setText(forms::FormRow(m_row), m_choice->currentData().toString()); });
}

void ValueEditor::makeLines()
{
    m_lines = new QPlainTextEdit;
    setFocusProxy(m_lines);
    m_lines->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_lines->setTabChangesFocus(true);
    connect(m_lines, &QPlainTextEdit::textChanged, this,
            [this] { m_form.setText(forms::FormRow(m_row), m_lines->toPlainText()); });
}

void ValueEditor::makeLine()
{
    m_line = new QLineEdit;
    setFocusProxy(m_line);
    if (m_row.kind != forms::FormRow::Kind::Secret) {
        connect(m_line, &QLineEdit::textEdited, this,
                [this](const QString& text) { m_form.setText(forms::FormRow(m_row), text); });
        return;
    }
    m_line->setEchoMode(QLineEdit::Password);
    connect(m_line, &QLineEdit::textEdited, this, [this](const QString& text) {
        m_line->setEchoMode(text.startsWith("vault:") ? QLineEdit::Normal : QLineEdit::Password);
        m_form.setSecret(forms::FormRow(m_row), Secret(text.toUtf8()));
    });
    // From then on the editor shows where the secret is, and no longer holds it.
    connect(m_line, &QLineEdit::editingFinished, this, [this] { m_line->setText({}); });
}

void ValueEditor::present(const forms::FormRow& row, const QString& problem)
{
    m_row = row;
    setRole(focusProxy(), "wrong", !problem.isEmpty());
    focusProxy()->setAccessibleDescription(problem.isEmpty() ? row.help : problem);
    const QString placeholder = printable(row.placeholder);
    if (m_choice != nullptr) {
        m_choice->setItemText(0, titleOfNoChoice(row));
        m_choice->setCurrentIndex(static_cast<int>(row.choices.indexOf(row.text)) + 1);
        // The default is offered once: as the first entry, unless it has been chosen outright.
        auto* list = static_cast<QListView*>(m_choice->view());
        const bool hasDefault = row.choices.contains(row.placeholder);
        list->setRowHidden(0, hasDefault && row.text == row.placeholder);
        for (int index = 0; index < row.choices.size(); ++index) {
            list->setRowHidden(index + 1, row.choices[index] == row.placeholder &&
                                              row.text != row.placeholder &&
                                              row.notes.value(index).isEmpty());
        }
        setRole(m_choice, "unset", row.text.isEmpty());
    } else if (m_lines != nullptr) {
        const QSignalBlocker quiet(m_lines);
        m_lines->setPlaceholderText(placeholder);
        if (m_lines->toPlainText() != row.text) {
            m_lines->setPlainText(row.text);
        }
        m_lines->setFixedHeight(
            std::clamp(m_lines->blockCount() + 1, 2, 14) * m_lines->fontMetrics().lineSpacing() + apart);
    } else {
        m_line->setPlaceholderText(placeholder);
        if (row.kind != forms::FormRow::Kind::Secret && m_line->text() != row.text) {
            m_line->setText(row.text);
            m_line->setCursorPosition(0);
        }
    }
}

} // namespace hpcdeck::desktop
