#pragma once

#include "ui/desktop/form/value_editor.h"
#include "ui/desktop/widgets/noted_row.h"
#include <QToolButton>

namespace hpcdeck::desktop {

// One row of a form: its label, its editors, its menu, and beside them either help or what is wrong.
class RowView : public NotedRow {
public:
    // `added` gets the id of an element that this row has added.
    RowView(forms::ClusterForm& form, const forms::FormRow& row, std::function<void(const QString&)> added);

    // Whether it can show that row too.
    bool fits(const forms::FormRow& row) const;
    void present(const forms::FormRow& row, const QString& problem);
    void showNote();
    // In the order in which Tab visits them.
    const QList<QWidget*>& controls() const { return m_controls; }

private:
    QWidget* makeLabel();
    QWidget* makeEditors();
    QWidget* makeAdder();
    void showMenu(QWidget* under);

    forms::ClusterForm& m_form;
    forms::FormRow m_row;
    QString m_problem;
    std::function<void(const QString&)> m_added;
    QList<ValueEditor*> m_editors;
    QList<QWidget*> m_controls;
    QToolButton* m_opener = nullptr;
    Text* m_summary = nullptr;
    Text* m_note;
};

} // namespace hpcdeck::desktop
