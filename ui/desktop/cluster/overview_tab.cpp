#include "ui/desktop/cluster/overview_tab.h"

#include "models/actions/cluster_actions.h"
#include "models/details/cluster_details.h"
#include "models/tables/record_tables.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::desktop {

OverviewTab::OverviewTab(fleet::Fleet& fleet, const QString& name, Jump jump)
    : ClusterTab(fleet, name), m_jump(std::move(jump)), m_mark(new Mark), m_verdict(new Text({}, "heading")),
      m_check(button("Check the nodes", [&fleet, name] { actions::checkNodes(fleet, name); })),
      m_findings(new FindingList([this](const Finding& finding) { return remedyFor(finding); })),
      m_nodes(new StatTile("Nodes in service")), m_cpus(new StatTile("CPUs allocated")),
      m_gpus(new StatTile("GPUs allocated")), m_queue(new StatTile("Jobs")), m_facts(new Text({}, "code"))
{
    m_verdict->setObjectName("verdict");
    m_check->setToolTip(
        "Logs in to each node, and looks at slurmd, munge, the clock, /home, the disks and cloud-init.");
    QHBoxLayout* heading = row({m_mark, m_verdict, m_check});
    heading->setStretch(1, 1);
    QHBoxLayout* tiles = row({}, apart);
    for (StatTile* tile : {m_nodes, m_cpus, m_gpus, m_queue}) {
        tiles->addWidget(tile, 1);
    }
    setLayout(
        column({scrolling(box(column({card(column({heading, m_findings}, apart - tight)), tiles,
                                      card(column({new Text("Outputs", "heading"), m_facts})), Stretch()},
                                     apart)))}));
}

QPushButton* OverviewTab::remedyFor(const Finding& finding)
{
    const actions::Remedy remedy = actions::remedyOf(finding);
    if (remedy.title.isEmpty()) {
        return nullptr;
    }
    if (remedy.action == nullptr) {
        return button(remedy.title, [this, remedy] { m_jump(remedy.view, remedy.filter); });
    }
    const auto start = [this, action = remedy.action] {
        action->start(fleet(), name(), actions::Agreement::Given);
    };
    return button(remedy.title, start, "primary");
}

void OverviewTab::present(const fleet::Summary& summary, const monitor::SharedView& view)
{
    const Cluster& cluster = summary.cluster;
    m_mark->setTone(summary.health().tone);
    m_verdict->put(details::verdictOf(summary));
    m_check->setVisible(summary.can(cluster::Ability::LogInAsAdmin));
    m_check->setEnabled(summary.status != cluster::Status::Stopped && !cluster.access.host.isEmpty());
    m_findings->setFindings(summary.findings);

    const tables::SharedTable outputs = tables::outputsTable(cluster.deployment);
    qsizetype width = 0;
    for (int line = 0; line < outputs->rowCount(); ++line) {
        width = std::max(width, outputs->cell(line, 0).text.size());
    }
    QStringList facts;
    for (int line = 0; line < std::min(outputs->rowCount(), 200); ++line) {
        facts << outputs->cell(line, 0).text.leftJustified(width + 2) + outputs->cell(line, 1).text.trimmed();
    }
    for (StatTile* tile : {m_nodes, m_cpus, m_queue}) {
        tile->setVisible(summary.can(cluster::Ability::Watch) && !cluster.deployment.stopped);
    }
    m_gpus->setVisible(view && view->snapshot->usage.gpus > 0);
    m_facts->setObjectName("outputs");
    m_facts->put(facts.join('\n'));
    m_facts->parentWidget()->setVisible(!facts.isEmpty());
    if (view) {
        showUsage(*view);
    }
}

void OverviewTab::showUsage(const monitor::View& view)
{
    const slurm::Snapshot& snapshot = *view.snapshot;
    const slurm::Usage& now = snapshot.usage;
    const auto series = [&](qint64 slurm::Usage::*value, tables::Tone tone) {
        StatTile::Series made{tone};
        for (const slurm::Usage& sample : view.history + QList{now}) {
            made.points << QPointF(static_cast<double>(sample.time.toSecsSinceEpoch()),
                                   static_cast<double>(sample.*value));
        }
        return made;
    };
    const QList<details::Figure> figures = details::figuresOf(snapshot);
    const QList<StatTile*> tiles{m_nodes, m_cpus, m_gpus, m_queue};
    for (qsizetype index = 0; index < tiles.size(); ++index) {
        tiles[index]->setFigure(figures[index].value, figures[index].notes.join('\n'));
    }
    m_cpus->setSeries({series(&slurm::Usage::cpusAllocated, tables::Tone::Busy)},
                      static_cast<double>(now.cpus));
    m_gpus->setSeries({series(&slurm::Usage::gpusAllocated, tables::Tone::Busy)},
                      static_cast<double>(now.gpus));
    m_queue->setSeries({series(&slurm::Usage::pending, tables::Tone::Muted),
                        series(&slurm::Usage::running, tables::Tone::Busy)},
                       1);
}

} // namespace hpcdeck::desktop
