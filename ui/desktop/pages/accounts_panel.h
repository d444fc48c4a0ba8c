#pragma once

#include "models/live/fleet.h"
#include "ui/desktop/widgets/field.h"
#include "ui/desktop/widgets/table_view.h"

namespace hpcdeck {

// The cloud accounts in Vault, and a form to add or change one. Secrets are typed masked, and never read back.
class AccountsPanel : public QWidget {
public:
    explicit AccountsPanel(Fleet& fleet);

private:
    void showEvent(QShowEvent* /*event*/) override { reload(); }
    void reload();
    void showSelected();
    void save();
    void showFields();
    void follow(Task* task);

    Fleet& m_fleet;
    TableView* m_table;
    QPushButton* m_remove;
    Field* m_name;
    Field* m_cloud;
    QVBoxLayout* m_ofCloud;
    Field* m_file = nullptr;
    QList<Field*> m_fields;
};

} // namespace hpcdeck
