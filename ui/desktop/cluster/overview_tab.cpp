#include "ui/desktop/cluster/overview_tab.h"

#include "models/live/briefing.h"
#include "models/live/errands.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"

namespace hpcdeck {

OverviewTab::OverviewTab(Fleet& fleet, const QString& name, Jump jump)
    : ClusterTab(fleet, name), m_jump(std::move(jump)), m_mark(new Mark), m_verdict(new Text({}, "heading")),
      m_check(button("Check the nodes", [&fleet, name] { errands::checkNodes(fleet, name); })),
      m_findings(new FindingList([this](const Finding& finding) { return remedyFor(finding); })), m_nodes(new StatTile("Nodes in service")),
      m_cpus(new StatTile("CPUs allocated")), m_gpus(new StatTile("GPUs allocated")), m_queue(new StatTile("Jobs")),
      m_facts(new Text({}, "code"))
{
    m_verdict->setObjectName("verdict");
    m_check->setToolTip("Logs in to each node, and looks at slurmd, munge, the clock, /home, the disks and cloud-init.");
    QHBoxLayout* heading = row({m_mark, m_verdict, m_check});
    heading->setStretch(1, 1);
    QHBoxLayout* tiles = row({}, apart);
    for (StatTile* tile : {m_nodes, m_cpus, m_gpus, m_queue}) {
        tiles->addWidget(tile, 1);
    }
    setLayout(column({scrolling(box(column(
        {card(column({heading, m_findings}, apart - tight)), tiles, card(column({new Text("Outputs", "heading"), m_facts})), Stretch()},
        apart)))}));
}

QPushButton* OverviewTab::remedyFor(const Finding& finding)
{
    const Remedy remedy = remedyOf(finding);
    const auto carryOut = [this, remedy] { remedy.start ? void(remedy.start(fleet(), name())) : m_jump(remedy.table, remedy.filter); };
    return remedy.title.isEmpty() ? nullptr : button(remedy.title, carryOut, remedy.start ? "primary" : "");
}

void OverviewTab::present(const Summary& summary, const std::shared_ptr<const View>& view)
{
    const Cluster& cluster = summary.cluster;
    m_mark->setTone(summary.health().tone);
    m_verdict->put(verdictOf(summary));
    m_check->setVisible(!cluster.adminRef.isEmpty());
    m_check->setEnabled(summary.status != Status::Stopped && !cluster.access.host.isEmpty());
    m_findings->setFindings(summary.findings);

    const SharedTable outputs = outputsTable(cluster.deployment);
    qsizetype width = 0;
    for (int line = 0; line < outputs->rowCount(); ++line) {
        width = std::max(width, outputs->cell(line, 0).text.size());
    }
    QStringList facts;
    for (int line = 0; line < std::min(outputs->rowCount(), 200); ++line) {
        facts << outputs->cell(line, 0).text.leftJustified(width + 2) + outputs->cell(line, 1).text.trimmed();
    }
    for (StatTile* tile : {m_nodes, m_cpus, m_queue}) {
        tile->setVisible(!cluster.isWithoutSlurm());
    }
    m_gpus->setVisible(view && view->snapshot->usage.gpus > 0);
    m_facts->setObjectName("outputs");
    m_facts->put(facts.join('\n'));
    m_facts->parentWidget()->setVisible(!facts.isEmpty());
    if (view) {
        showUsage(*view);
    }
}

void OverviewTab::showUsage(const View& view)
{
    const Snapshot& snapshot = *view.snapshot;
    const Usage& now = snapshot.usage;
    const auto series = [&](qint64 Usage::*value, Tone tone) {
        StatTile::Series made{tone};
        for (const Usage& sample : view.history + QList{now}) {
            made.points << QPointF(static_cast<double>(sample.time.toSecsSinceEpoch()), static_cast<double>(sample.*value));
        }
        return made;
    };
    const QList<Figure> figures = figuresOf(snapshot);
    const QList<StatTile*> tiles{m_nodes, m_cpus, m_gpus, m_queue};
    for (qsizetype index = 0; index < tiles.size(); ++index) {
        tiles[index]->setFigure(figures[index].value, figures[index].notes.join('\n'));
    }
    m_cpus->setSeries({series(&Usage::cpusAllocated, Tone::Busy)}, static_cast<double>(now.cpus));
    m_gpus->setSeries({series(&Usage::gpusAllocated, Tone::Busy)}, static_cast<double>(now.gpus));
    m_queue->setSeries({series(&Usage::pending, Tone::Muted), series(&Usage::running, Tone::Busy)}, 1);
}

} // namespace hpcdeck
