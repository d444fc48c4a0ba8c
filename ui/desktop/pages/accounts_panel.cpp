#include "ui/desktop/pages/accounts_panel.h"

#include "models/actions/start_task.h"
#include "models/tables/record_tables.h"
#include "models/tasks/background.h"
#include "services/cloud/accounts.h"

namespace hpcdeck::desktop {

AccountsPanel::AccountsPanel(fleet::Fleet& fleet)
    : m_fleet(fleet), m_table(new TableView("accounts")),
      m_remove(button("Remove…", [this] { removeSelected(); })), m_editor(new AccountEditor(fleet, m_remove))
{
    m_remove->setEnabled(false);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setFixedHeight(130);
    connect(&m_table->rows(), &tables::TableModel::selectionChanged, this, &AccountsPanel::showSelected);
    connect(m_editor, &AccountEditor::finished, this,
            [this](const QString&, bool works) { followChange(works); });
    setLayout(column({m_table, m_editor}));
}

void AccountsPanel::reload()
{
    m_table->setPlaceholders("Asking Vault…", "There is no account yet. Add one below.");
    tasks::inBackground(
        this,
        [&services = m_fleet.services()] {
            return tables::accountsTable(cloud::listAccounts(services.vault()));
        },
        [this](const tables::SharedTable& table) { m_table->rows().setTable(table); },
        [this](const Error& error) { m_table->setPlaceholders(error.text(), {}); });
}

void AccountsPanel::showSelected()
{
    const tables::TableModel& rows = m_table->rows();
    const int chosen = rows.rowOf(rows.selectedKeys().value(0));
    m_remove->setEnabled(chosen >= 0);
    if (chosen >= 0) {
        m_editor->startChange(rows.table()->json(rows.rows()[chosen]));
    } else {
        m_editor->startNew(m_editor->cloud());
    }
}

void AccountsPanel::removeSelected()
{
    tasks::Task* task = actions::removeAccount(m_fleet, m_table->rows().selectedKeys().value(0));
    connect(task, &tasks::Task::finished, this,
            [this, task] { followChange(task->state() == tasks::Task::State::Done); });
}

void AccountsPanel::followChange(bool isDone)
{
    if (isDone) {
        m_table->rows().select({});
        showSelected();
    }
    reload();
}

} // namespace hpcdeck::desktop
