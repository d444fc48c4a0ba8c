#include "ui/desktop/widgets/field.h"

#include <QFileDialog>

namespace hpcdeck::desktop {

Field::Field(const QString& name, const QString& label, const QString& help, const QStringList& choices)
    : m_name(name), m_help(help), m_note(new Text(help, "muted"))
{
    QWidget* editor = nullptr;
    if (choices.isEmpty()) {
        m_line = new QLineEdit;
        editor = m_line;
    } else {
        m_choice = new QComboBox;
        editor = m_choice;
        m_choice->addItems(choices);
    }
    editor->setObjectName(name);
    editor->setAccessibleName(label);
    editor->setAccessibleDescription(help);
    setFocusProxy(editor);
    m_note->setObjectName(name + " note");

    auto* title = new Text(label);
    title->setFixedWidth(170);
    m_editors = row({editor}, tight);
    QWidget* editors = box(m_editors);
    editors->setFixedWidth(290);
    layOut(row({title, editors}, apart), m_note, title->minimumWidth() + apart);
}

QString Field::text() const
{
    return m_line != nullptr ? m_line->text() : m_choice->currentText();
}

void Field::setText(const QString& text)
{
    if (m_line == nullptr) {
        m_choice->setCurrentText(text);
    } else if (m_line->text() != text) {
        m_line->setText(text);
    }
}

void Field::setPlaceholder(const QString& text)
{
    if (m_line != nullptr) {
        m_line->setPlaceholderText(text);
    }
}

void Field::setProblem(const QString& problem)
{
    m_note->put(problem.isEmpty() ? m_help : problem);
    setRole(m_note, "role", problem.isEmpty() ? "muted" : "problem");
    setRole(focusProxy(), "wrong", !problem.isEmpty());
    focusProxy()->setAccessibleDescription(m_note->text());
}

void Field::onEdit(const std::function<void(const QString&)>& edited, bool whenFinished)
{
    if (m_line == nullptr) {
        connect(m_choice, &QComboBox::textActivated, this, edited);
    } else if (whenFinished) {
        connect(m_line, &QLineEdit::editingFinished, this, [this, edited] { edited(text()); });
    } else {
        connect(m_line, &QLineEdit::textEdited, this, edited);
    }
}

void Field::addBrowseButton(bool forFolder)
{
    QPushButton* browse = button("…", [this, forFolder] {
        const QString path =
            forFolder ? QFileDialog::getExistingDirectory(this) : QFileDialog::getOpenFileName(this);
        if (!path.isEmpty()) {
            setText(path);
            Q_EMIT m_line->textEdited(path);
        }
    });
    browse->setAccessibleName("Browse");
    addButton(browse);
}

void Field::addButton(QPushButton* beside)
{
    m_editors->setStretch(0, 1);
    m_editors->addWidget(beside);
}

} // namespace hpcdeck::desktop
