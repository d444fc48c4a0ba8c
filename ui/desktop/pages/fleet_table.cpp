#include "ui/desktop/pages/fleet_table.h"

#include "models/tables/fleet_view.h"
#include "models/tables/record_tables.h"
#include "models/tasks/background.h"

namespace hpcdeck::desktop {

FleetTable::FleetTable(fleet::Fleet& fleet, const tables::TableSpec& spec)
    : m_table(new TableView(spec.name, &fleet.tableMemory())),
      m_bar(new TableBar(*m_table, spec.noun, spec.filterExample, spec.readyFilters))
{
    m_table->setPlaceholders("Loading…", spec.whenEmpty);
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (const QList<tables::Link> links = m_table->rows().links(index.row()); !links.isEmpty()) {
            openLink(this, links.first());
        }
    });
    connect(&fleet, &fleet::Fleet::changed, this, [this] {
        if (isVisible()) {
            m_present();
        }
    });
    setLayout(column({m_bar, m_table}));
    layout()->setContentsMargins(0, apart - tight, 0, 0);
}

FleetTable* FleetTable::of(fleet::Fleet& fleet, const tables::TableSpec& spec)
{
    auto* made = new FleetTable(fleet, spec);
    made->m_table->setPlaceholders("Loading…", "No cluster has any " + spec.name + '.');
    made->m_present = [&fleet, made, view = tables::FleetView(spec, made->m_table->rows())]() mutable {
        view.present(fleet);
        made->m_bar->setCaveat(view.caveat());
    };
    return made;
}

FleetTable* FleetTable::findings(fleet::Fleet& fleet)
{
    auto* made = new FleetTable(fleet, {.name = "findings",
                                        .noun = "finding",
                                        .filterExample = "state:critical",
                                        .whenEmpty = "Nothing is known to be wrong."});
    made->m_present = [&fleet, made] {
        made->m_table->rows().setTable(tables::briefFindingsTable(fleet::problemsOf(fleet.summaries())));
    };
    return made;
}

FleetTable* FleetTable::journal(fleet::Fleet& fleet)
{
    auto* made = new FleetTable(fleet, {.name = "journal",
                                        .noun = "operation",
                                        .filterExample = "state:failed rotate",
                                        .whenEmpty = "Nothing has been done yet."});
    made->m_present = [&services = fleet.services(), table = made->m_table] {
        const auto read = [&services] { return tables::journalTable(services.journal.entries(), true); };
        const auto show = [table](const tables::SharedTable& entries) { table->rows().setTable(entries); };
        const auto fail = [table](const Error& error) { table->setPlaceholders(error.text(), {}); };
        tasks::inBackground(table, read, show, fail);
    };
    return made;
}

void FleetTable::reveal(const tables::Link& link)
{
    m_bar->setFilter(link.filter);
    m_table->reveal(link.targets);
}

tables::Link FleetTable::location() const
{
    return {.view = m_table->name(),
            .filter = m_table->rows().filter(),
            .targets = m_table->rows().selectedKeys()};
}

} // namespace hpcdeck::desktop
