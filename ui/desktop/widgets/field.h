#pragma once

#include "ui/desktop/widgets/noted_row.h"

#include <QComboBox>
#include <QLineEdit>

namespace hpcdeck::desktop {

// One row of a form: a label, an editor, and beside it either help or what is wrong.
class Field : public NotedRow {
public:
    // With choices the editor is a drop-down.
    Field(const QString& name, const QString& label, const QString& help, const QStringList& choices = {});

    const QString& name() const { return m_name; }
    QString text() const;
    void setText(const QString& text);
    void setPlaceholder(const QString& text);
    void setHelp(const QString& help)
    {
        m_help = help;
        setProblem({});
    }
    void setProblem(const QString& problem);
    // Calls back on each edit by the operator, or only when they have finished one.
    void onEdit(const std::function<void(const QString&)>& edited, bool whenFinished = false);
    // Null for a drop-down.
    QLineEdit* line() const { return m_line; }
    void addBrowseButton(bool forFolder = false);
    void addButton(QPushButton* beside);

private:
    QString m_name;
    QString m_help;
    QLineEdit* m_line = nullptr;
    QComboBox* m_choice = nullptr;
    QHBoxLayout* m_editors;
    Text* m_note;
};

} // namespace hpcdeck::desktop
