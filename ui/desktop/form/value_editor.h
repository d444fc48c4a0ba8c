#pragma once

#include "models/forms/cluster_form.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;

namespace hpcdeck::desktop {

// The control that edits one value of a form: a line, a masked line, a drop-down, or several lines.
class ValueEditor : public QWidget {
public:
    ValueEditor(forms::ClusterForm& form, const forms::FormRow& row);

    // The row must be of the kind that the editor was made for.
    void present(const forms::FormRow& row, const QString& problem);

private:
    void makeChoice();
    void makeLines();
    void makeLine();

    forms::ClusterForm& m_form;
    forms::FormRow m_row;
    QLineEdit* m_line = nullptr;
    QComboBox* m_choice = nullptr;
    QPlainTextEdit* m_lines = nullptr;
};

} // namespace hpcdeck::desktop
