#pragma once

#include "ui/desktop/pages/account_editor.h"
#include "ui/desktop/widgets/table_view.h"

namespace hpcdeck::desktop {

// The cloud accounts in Vault, and a form to add or change one.
class AccountsPanel : public QWidget {
public:
    explicit AccountsPanel(fleet::Fleet& fleet);

private:
    void showEvent(QShowEvent* /*event*/) override { reload(); }
    void reload();
    void showSelected();
    void removeSelected();
    void followChange(bool isDone);

    fleet::Fleet& m_fleet;
    TableView* m_table;
    QPushButton* m_remove;
    AccountEditor* m_editor;
};

} // namespace hpcdeck::desktop
