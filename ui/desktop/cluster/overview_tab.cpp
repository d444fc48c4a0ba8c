#include "ui/desktop/cluster/overview_tab.h"

#include "models/actions/start_task.h"
#include "models/tables/record_tables.h"

namespace hpcdeck::desktop {

OverviewTab::OverviewTab(fleet::Fleet& fleet, const QString& name)
    : ClusterTab(fleet, name), m_mark(new Mark), m_verdict(new Text({}, "heading")),
      m_check(button("Check the nodes", [&fleet, name] { actions::checkNodes(fleet, name); })),
      m_findings(new FindingList), m_tileGrid(new QGridLayout), m_cpus(new Chart("CPUs")),
      m_gpus(new Chart("GPUs")), m_jobs(new Chart("Jobs")), m_outputs(new Text({}, "code"))
{
    m_verdict->setObjectName("verdict");
    m_outputs->setObjectName("outputs");
    m_check->setToolTip(
        "Logs in to each node, and looks at slurmd, munge, the clock, /home, the disks and cloud-init.");
    QHBoxLayout* heading = row({m_mark, m_verdict, m_check});
    heading->setStretch(1, 1);

    m_tileGrid->setSpacing(apart - tight);
    for (const details::Figure& figure : details::figuresOf({})) {
        m_tileGrid->addWidget(m_tiles.emplace_back(new StatTile(figure)));
    }
    QHBoxLayout* charts = row({}, apart - tight);
    for (Chart* chart : {m_cpus, m_gpus, m_jobs}) {
        charts->addWidget(card(column({chart})), 1);
    }
    m_usage = box(column({m_tileGrid, charts}, apart - tight));

    QFrame* health = card(column({heading, m_findings}, apart - tight));
    QFrame* outputs = card(column({new Text("Outputs", "heading"), m_outputs}));
    setLayout(column({scrolling(box(column({health, m_usage, outputs, Stretch()}, apart - tight)))}));
}

void OverviewTab::present(const fleet::Summary& summary, const monitor::SharedView& view)
{
    const Cluster& cluster = summary.cluster;
    m_mark->setTone(summary.health().tone);
    m_verdict->put(details::verdictOf(summary));
    m_check->setVisible(summary.can(cluster::Ability::LogInAsAdmin));
    m_check->setEnabled(summary.status != cluster::Status::Stopped && !cluster.access.host.isEmpty());
    m_findings->setFindings(summary.findings);
    showOutputs(cluster);
    m_usage->setVisible(view != nullptr);
    if (view) {
        showUsage(*view);
    }
}

// In one row, or in two where their figures would be cut.
void OverviewTab::arrangeTiles()
{
    constexpr int narrowestTile = 210;
    QList<StatTile*> shown = m_tiles;
    shown.removeIf([this](const StatTile* tile) { return !tile->isVisibleTo(m_usage); });
    const int count = static_cast<int>(shown.size());
    const int across = width() >= count * narrowestTile ? count : 2;
    for (int index = 0; index < m_tiles.size(); ++index) {
        m_tileGrid->removeWidget(m_tiles[index]);
        m_tileGrid->setColumnStretch(index, index < across ? 1 : 0);
    }
    for (int index = 0; index < count; ++index) {
        m_tileGrid->addWidget(shown[index], index / across, index % across);
    }
}

void OverviewTab::showOutputs(const Cluster& cluster)
{
    const tables::SharedTable outputs = tables::outputsTable(cluster.deployment);
    qsizetype width = 0;
    for (int line = 0; line < outputs->rowCount(); ++line) {
        width = std::max(width, outputs->cell(line, 0).text.size());
    }
    QStringList lines;
    for (int line = 0; line < std::min(outputs->rowCount(), 200); ++line) {
        lines << outputs->cell(line, 0).text.leftJustified(width + 2) + outputs->cell(line, 1).text.trimmed();
    }
    m_outputs->put(lines.join('\n'));
    m_outputs->parentWidget()->setVisible(!lines.isEmpty());
}

void OverviewTab::showUsage(const monitor::View& view)
{
    using slurm::Usage;
    using tables::Tone;
    const QList<details::Figure> figures = details::figuresOf(*view.snapshot);
    for (qsizetype index = 0; index < m_tiles.size(); ++index) {
        m_tiles[index]->setFigure(figures[index]);
        if (m_tiles[index]->isVisibleTo(m_usage) != figures[index].applies) {
            m_tiles[index]->setVisible(figures[index].applies);
            arrangeTiles();
        }
    }

    const Usage& now = view.snapshot->usage;
    const QList<Usage> samples = view.history + QList{now};
    const auto pointsOf = [&](qint64 Usage::*value) {
        QList<QPointF> points;
        for (const Usage& sample : samples) {
            points << QPointF(static_cast<double>(sample.time.toSecsSinceEpoch()),
                              static_cast<double>(sample.*value));
        }
        return points;
    };
    m_cpus->setSeries({{.name = "allocated", .points = pointsOf(&Usage::cpusAllocated)}},
                      static_cast<double>(now.cpus));
    m_gpus->setSeries({{.name = "allocated", .points = pointsOf(&Usage::gpusAllocated)}},
                      static_cast<double>(now.gpus));
    m_gpus->parentWidget()->setVisible(now.gpus > 0);
    m_jobs->setSeries({{.name = "running", .points = pointsOf(&Usage::running)},
                       {"pending", Tone::Warning, Qt::DotLine, pointsOf(&Usage::pending)}},
                      0);
}

} // namespace hpcdeck::desktop
