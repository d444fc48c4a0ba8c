#include "ui/desktop/pages/accounts_panel.h"

#include "models/live/background.h"
#include "models/tables/record_tables.h"
#include "services/workflows/accounts.h"
#include "ui/desktop/widgets/task_panel.h"

namespace hpcdeck {
namespace {

constexpr auto accountsSubject = ":accounts";
constexpr auto accountsProvider = "ovh";

} // namespace

AccountsPanel::AccountsPanel(Fleet& fleet)
    : m_fleet(fleet), m_table(new TableView("accounts")),
      m_name(new Field("account name", "Name", "A new name adds an account; an existing one changes it.")),
      m_file(new Field("account file", "Import from", "An .env file or ovh.conf. What you type below comes first."))
{
    m_remove = button("Remove…", [this] {
        startTask("Removing the account",
                  [&with = m_fleet.services(), name = m_table->rows().selectedKeys().value(0).section('/', 1)](Progress& progress) {
                      retireAccount(accountsProvider, name, with, progress);
                      return Task::Result{"The account " + name + " is removed."};
                  });
    });
    m_remove->setEnabled(false);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->setFixedHeight(130);
    connect(&m_table->rows(), &TableModel::selectionChanged, this, &AccountsPanel::showSelected);
    m_file->addBrowseButton();

    auto* task = new TaskPanel(fleet);
    task->setSubject(accountsSubject);
    QVBoxLayout* layout = column({m_table, m_name, m_file});
    for (const AccountField& known : accountFields(accountsProvider)) {
        Field* field = m_fields.emplace_back(new Field(known.variable, known.label, known.variable));
        field->line()->setEchoMode(known.secret ? QLineEdit::Password : QLineEdit::Normal);
        layout->addWidget(field);
    }
    layout->addLayout(row({m_remove, Stretch(),
                           button(
                               "Save to Vault", [this] { save(); }, "primary")}));
    layout->addWidget(task);
    setLayout(layout);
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
    for (Field* field : std::as_const(m_fields)) {
        field->setText(account["settings"][field->name()].toString());
        field->setPlaceholder(chosen < 0 ? "" : "as it is");
    }
}

void AccountsPanel::save()
{
    const auto typed = std::make_shared<SecretValues>();
    for (const Field* field : std::as_const(m_fields)) {
        if (!field->text().trimmed().isEmpty()) {
            (*typed)[field->name()] = Secret(field->text().trimmed());
        }
    }
    startTask("Saving the account",
              [&with = m_fleet.services(), typed, name = m_name->text().trimmed(), file = m_file->text().trimmed()](Progress&) {
                  typed->merge(file.isEmpty() ? SecretValues() : readAccountFile(accountsProvider, file));
                  saveAccount(accountsProvider, name, std::move(*typed), with);
                  return Task::Result{"The account " + name + " is saved."};
              });
}

void AccountsPanel::startTask(const QString& title, const Task::Work& work)
{
    if (Task* task = m_fleet.start(accountsSubject, title, work)) {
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
