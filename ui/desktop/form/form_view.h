#pragma once

#include "ui/desktop/form/row_view.h"

namespace hpcdeck {

// A form's rows, in a card for each section. Rows that stay keep their widgets, and so their focus.
class FormView : public QWidget {
public:
    explicit FormView(ClusterForm& form);

private:
    void showEvent(QShowEvent* /*event*/) override { present(); }
    void present();
    void focusOn(const QString& id);

    ClusterForm& m_form;
    QVBoxLayout* m_cards;
    QHash<QString, QVBoxLayout*> m_sections;
    QHash<QString, RowView*> m_views;
    QStringList m_order;
    Text* m_none;
};

} // namespace hpcdeck
