#pragma once

#include "ui/desktop/form/row_view.h"

namespace hpcdeck::desktop {

// A form's rows, in a card for each section. Rows that stay keep their widgets, and so their focus.
class FormView : public QWidget {
public:
    explicit FormView(forms::ClusterForm& form);

private:
    void showEvent(QShowEvent* /*event*/) override { present(); }
    void present();
    void setTabOrders();
    void focusOn(const QString& id);

    forms::ClusterForm& m_form;
    QVBoxLayout* m_cards;
    QHash<QString, QVBoxLayout*> m_sections;
    QHash<QString, RowView*> m_views;
    QStringList m_order;
    Text* m_none;
};

} // namespace hpcdeck::desktop
