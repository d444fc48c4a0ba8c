#pragma once

#include "models/forms/cluster_form.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;

namespace hpcdeck {

// The control that edits one value of a form: a line, a masked line, a drop-down, or several lines.
class ValueEditor : public QWidget {
public:
    ValueEditor(ClusterForm& form, const FormRow& row);

    // The row must be of the kind that the editor was made for.
    void present(const FormRow& row, const QString& problem);

private:
    void makeChoice();
    void makeLines();
    void makeLine();

    ClusterForm& m_form;
    FormRow m_row;
    QLineEdit* m_line = nullptr;
    QComboBox* m_choice = nullptr;
    QPlainTextEdit* m_lines = nullptr;
};

} // namespace hpcdeck
