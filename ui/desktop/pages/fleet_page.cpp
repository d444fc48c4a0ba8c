#include "ui/desktop/pages/fleet_page.h"

#include "models/actions/access_tasks.h"
#include "models/actions/start_task.h"
#include "models/tables/cluster_tables.h"
#include "models/tables/registry.h"
#include "services/core/text.h"
#include "ui/desktop/pages/fleet_table.h"
#include "ui/desktop/widgets/links.h"

#include <QHeaderView>
#include <QTabBar>

namespace hpcdeck::desktop {

FleetPage::FleetPage(fleet::Fleet& fleet)
    : m_fleet(fleet), m_total(new Text({}, "muted", false)),
      m_renewDue(button(
          "Renew all that are due", [&fleet] { actions::renewDue(fleet); }, "primary")),
      m_tabs(new QTabWidget), m_table(new TableView("fleet", &fleet.tableMemory())),
      m_verdict(new Text({}, "heading")), m_findings(new FindingList(true))
{
    m_tabs->setAccessibleName("Views");
    m_tabs->tabBar()->setAccessibleName("Views");
    m_tabs->addTab(makeClustersTab(), "Clusters");
    for (const tables::ViewSpec& view : tables::viewSpecs()) {
        if (view.table != nullptr && view.table->spansClusters) {
            m_tabs->addTab(FleetTable::of(fleet, *view.table), view.title());
        }
    }
    m_tabs->addTab(FleetTable::findings(fleet), "Findings");
    m_tabs->addTab(FleetTable::journal(fleet), "Journal");

    QSizePolicy keepsRoom = m_renewDue->sizePolicy();
    keepsRoom.setRetainSizeWhenHidden(true);
    m_renewDue->setSizePolicy(keepsRoom);
    QHBoxLayout* heading =
        row({new Text("All clusters", "title", false), m_total, Stretch(), m_renewDue}, apart);
    QVBoxLayout* layout = column({heading, m_tabs});
    layout->setStretchFactor(m_tabs, 1);
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);
    connect(&fleet, &fleet::Fleet::changed, this, &FleetPage::present);
}

QWidget* FleetPage::makeClustersTab()
{
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    connect(m_table, &QTableView::activated, this, [this](const QModelIndex& index) {
        openLink(this, {.cluster = m_table->rows().key(index.row()), .view = "overview"});
    });
    m_table->addActions = [this](QMenu& menu) {
        if (const std::optional<fleet::Summary> chosen =
                m_fleet.summary(m_table->rows().selectedKeys().value(0))) {
            addClusterActions(menu, chosen->cluster);
        }
    };
    QVBoxLayout* layout =
        column({m_table, card(column({m_verdict, m_findings}, apart - tight)), Stretch()}, apart - tight);
    QWidget* content = box(layout);
    layout->setContentsMargins(0, apart - tight, 0, 0);
    return scrolling(content);
}

void FleetPage::reveal(const tables::Link& link)
{
    for (int index = 0; index < m_tabs->count(); ++index) {
        if (m_tabs->tabText(index).toLower() == link.view) {
            m_tabs->setCurrentIndex(index);
        }
    }
    if (auto* table = dynamic_cast<Destination*>(m_tabs->currentWidget())) {
        table->reveal(link);
    }
}

tables::Link FleetPage::location() const
{
    const auto* table = dynamic_cast<const Destination*>(m_tabs->currentWidget());
    return table != nullptr ? table->location() : tables::Link{.view = "clusters"};
}

void FleetPage::present()
{
    if (!isVisible()) {
        return;
    }
    const QList<fleet::Summary> clusters = m_fleet.summaries();
    const QList<Finding> problems = fleet::problemsOf(clusters);
    qsizetype nodes = 0;
    for (const fleet::Summary& summary : clusters) {
        nodes += summary.nodes;
    }
    QStringList totals{counted(clusters.size(), "cluster"), counted(nodes, "node"), fleet::costOf(clusters)};
    totals.removeAll(QString());
    m_total->put(totals.join(", "));
    m_renewDue->setVisible(
        std::any_of(clusters.begin(), clusters.end(), std::mem_fn(&fleet::Summary::isRenewalDue)));
    m_table->rows().setTable(tables::fleetTable(clusters));
    m_table->setFixedHeight(m_table->verticalHeader()->defaultSectionSize() *
                            (std::min(12, static_cast<int>(clusters.size())) + 2));
    m_verdict->put(problems.isEmpty() ? "Nothing is known to be wrong" : counted(problems.size(), "problem"));
    m_findings->setFindings(problems);
}

} // namespace hpcdeck::desktop
