#include "ui/desktop/pages/accounts_panel.h"

#include "models/live/background.h"
#include "models/live/errands.h"
#include "models/tables/record_tables.h"
#include "services/workflows/accounts.h"
#include "ui/desktop/widgets/task_panel.h"

namespace hpcdeck {

AccountsPanel::AccountsPanel(Fleet& fleet)
    : m_fleet(fleet), m_table(new TableView("accounts")),
      m_remove(button("Remove…", [this] { follow(errands::removeAccount(m_fleet, m_table->rows().selectedKeys().value(0))); })),
      m_name(new Field("account name", "Name", "A new name adds an account; an existing one changes it.")), m_ofCloud(column({}))
{
    QStringList clouds;
    for (const Cloud& cloud : knownClouds()) {
        clouds << cloud.name;
    }
    m_cloud = new Field("account cloud", "Cloud", {}, clouds);
    m_cloud->onEdit([this](const QString&) { showFields(); });
    m_remove->setEnabled(false);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setFixedHeight(130);
    connect(&m_table->rows(), &TableModel::selectionChanged, this, &AccountsPanel::showSelected);

    auto* task = new TaskPanel(fleet);
    task->setSubject(errands::allAccounts);
    setLayout(column({m_table, task, m_name, m_cloud, m_ofCloud,
                      row({m_remove, Stretch(),
                           button(
                               "Save to Vault", [this] { save(); }, "primary")})}));
    showFields();
}

void AccountsPanel::showFields()
{
    const Cloud& cloud = cloudCalled(m_cloud->text());
    clear(m_ofCloud);
    m_fields.clear();
    m_ofCloud->addWidget(m_file = new Field("account file", "Import from", cloud.files + ". What you type below comes first."));
    m_file->addBrowseButton();
    for (const AccountField& known : cloud.fields) {
        Field* field = m_fields.emplace_back(new Field(known.variable, known.label, known.variable));
        field->line()->setEchoMode(known.secret ? QLineEdit::Password : QLineEdit::Normal);
        m_ofCloud->addWidget(field);
    }
}

void AccountsPanel::reload()
{
    m_table->setPlaceholders("Asking Vault…", "There is no account yet. Add one below.");
    inBackground(
        this, [&with = m_fleet.services()] { return accountsTable(listAccounts(with.vault())); },
        [this](const SharedTable& table) { m_table->rows().setTable(table); },
        [this](const Error& error) { m_table->setPlaceholders(error.text(), {}); });
}

void AccountsPanel::showSelected()
{
    const TableModel& rows = m_table->rows();
    const int chosen = rows.rowOf(rows.selectedKeys().value(0));
    const QJsonObject account = chosen < 0 ? QJsonObject() : rows.table()->json(rows.rows()[chosen]);
    m_remove->setEnabled(chosen >= 0);
    m_name->setText(account["name"].toString());
    m_cloud->setText(account["provider"].toString(m_cloud->text()));
    showFields();
    for (Field* field : std::as_const(m_fields)) {
        field->setText(account["settings"][field->name()].toString());
        field->setPlaceholder(chosen < 0 ? "" : "as it is");
    }
}

void AccountsPanel::save()
{
    SecretValues typed;
    for (const Field* field : std::as_const(m_fields)) {
        typed[field->name()] = Secret(field->text().trimmed());
    }
    follow(errands::saveAccount(m_fleet, m_cloud->text(), m_name->text().trimmed(), m_file->text().trimmed(), std::move(typed)));
}

void AccountsPanel::follow(Task* task)
{
    if (task != nullptr) {
        connect(task, &Task::finished, this, [this, task] {
            if (task->state() == Task::State::Done) {
                m_table->rows().select({});
                showSelected();
                reload();
            }
        });
    }
}

} // namespace hpcdeck
