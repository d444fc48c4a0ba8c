#include "ui/desktop/pages/fleet_page.h"

#include "models/actions/start_task.h"
#include "models/tables/cluster_tables.h"
#include "services/core/text.h"
#include "ui/desktop/widgets/task_panel.h"

#include <QHeaderView>

namespace hpcdeck::desktop {

FleetPage::FleetPage(fleet::Fleet& fleet)
    : m_fleet(fleet), m_total(new Text({}, "muted", false)),
      m_renewDue(button(
          "Renew all that are due", [&fleet] { actions::renewDue(fleet); }, "primary")),
      m_table(new TableView("fleet")), m_verdict(new Text({}, "heading")),
      m_findings(new FindingList([this](const Finding& finding) {
          return button("Open " + finding.cluster,
                        [this, name = finding.cluster] { Q_EMIT clusterChosen(name); });
      }))
{
    auto* task = new TaskPanel(fleet.tasks(), actions::wholeFleet);
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    connect(m_table, &QTableView::activated, this,
            [this](const QModelIndex& index) { Q_EMIT clusterChosen(m_table->rows().key(index.row())); });
    QVBoxLayout* layout = column(
        {row({new Text("All clusters", "title", false), m_total, Stretch(), m_renewDue}, apart), task,
         m_table, scrolling(box(column({card(column({m_verdict, m_findings}, apart - tight)), Stretch()})))},
        apart);
    layout->setStretch(3, 1);
    layout->setContentsMargins(margin, apart, margin, apart);
    setLayout(layout);
    connect(&fleet, &fleet::Fleet::changed, this, &FleetPage::present);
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
