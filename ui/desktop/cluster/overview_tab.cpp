#include "ui/desktop/cluster/overview_tab.h"

#include "models/actions/start_task.h"
#include "models/tables/record_tables.h"
#include "models/tasks/background.h"
#include <QButtonGroup>

namespace hpcdeck::desktop {

namespace {

// In as few rows as it takes, and those as equally long as can be. The last one fills its row, and the first
// row gets most of any spare height.
void arrangeEvenly(QList<QWidget*> cards, int mostAcross, QGridLayout& grid)
{
    for (int column = 0; column < cards.size(); ++column) {
        grid.removeWidget(cards[column]);
        grid.setColumnStretch(column, 0);
        grid.setRowStretch(column, 0);
    }
    cards.removeIf([](const QWidget* card) { return !card->isVisibleTo(card->parentWidget()); });
    const int count = static_cast<int>(cards.size());
    const int rows = (count - 1) / std::max(mostAcross, 1) + 1;
    const int across = (count - 1) / rows + 1;
    for (int index = 0; index < count; ++index) {
        const int column = index % across;
        grid.addWidget(cards[index], index / across, column, 1, index + 1 == count ? across - column : 1);
        grid.setColumnStretch(column, 1);
        grid.setRowStretch(index / across, index < across ? 2 : 1);
    }
}

} // namespace

OverviewTab::OverviewTab(fleet::Fleet& fleet, const QString& name)
    : ClusterTab(fleet, name), m_mark(new Mark), m_verdict(new Text({}, "heading")),
      m_check(button("Check the nodes", [&fleet, name] { actions::checkNodes(fleet, name); })),
      m_findings(new FindingList), m_tileGrid(new QGridLayout), m_cpus(new Chart("CPUs")),
      m_gpus(new Chart("GPUs")), m_jobs(new Chart("Jobs")), m_users(new TopUsers),
      m_outputs(new Text({}, "code"))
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
    m_chartGrid->setSpacing(apart - tight);
    for (QWidget* content : QList<QWidget*>{m_cpus, m_gpus, m_jobs, m_users}) {
        m_chartGrid->addWidget(card(column({content})));
    }
    m_usage = box(column({m_tileGrid, makeRanges(), m_chartGrid}, apart - tight));

    QFrame* health = card(column({heading, m_findings}, apart - tight));
    QFrame* outputs = card(column({new Text("Outputs", "heading"), m_outputs}));
    QVBoxLayout* layout = column({health, m_usage, outputs, Stretch()}, apart - tight);
    // On a large screen, the charts take the room.
    layout->setStretchFactor(m_usage, 1000);
    static_cast<QVBoxLayout*>(m_usage->layout())->setStretchFactor(m_chartGrid, 1);
    setLayout(column({scrolling(box(layout))}));
}

QLayout* OverviewTab::makeRanges()
{
    auto* ranges = new QButtonGroup(this);
    QHBoxLayout* line = row({new Text("Use over the last", "muted", false)}, tight);
    for (const auto& [title, hours] : {std::pair{"hour", 1}, {"6 hours", 6}, {"day", 24}, {"week", 7 * 24}}) {
        const auto choose = [this, chosen = hours] {
            m_hours = chosen;
            showCharts();
        };
        QPushButton* range = button(title, choose, "view");
        range->setCheckable(true);
        range->setChecked(hours == m_hours);
        ranges->addButton(range);
        line->addWidget(range);
    }
    line->addStretch(1);
    return line;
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
    if (view && std::exchange(m_view, view) != view) {
        showFigures(*view->snapshot);
        showCharts();
    }
}

void OverviewTab::arrangeTiles()
{
    QList<QWidget*> charts;
    for (const QWidget* content : QList<QWidget*>{m_cpus, m_gpus, m_jobs, m_users}) {
        charts << content->parentWidget();
    }
    arrangeEvenly({m_tiles.begin(), m_tiles.end()}, width() / 175, *m_tileGrid);
    arrangeEvenly(charts, std::min(width() / 240, height() > 800 ? 2 : 4), *m_chartGrid);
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
    // A cluster with Slurm has better things to show, and its outputs under Setup.
    m_outputs->parentWidget()->setVisible(!lines.isEmpty() &&
                                          !cluster::can(cluster, cluster::Ability::Watch));
}

void OverviewTab::showFigures(const slurm::Snapshot& snapshot)
{
    bool hasOtherCards = false;
    const auto setShown = [&](QWidget* card, bool isShown) {
        hasOtherCards = hasOtherCards || card->isVisibleTo(m_usage) != isShown;
        card->setVisible(isShown);
    };
    const QList<details::Figure> figures = details::figuresOf(snapshot);
    for (qsizetype index = 0; index < m_tiles.size(); ++index) {
        m_tiles[index]->setFigure(figures[index]);
        setShown(m_tiles[index], figures[index].applies);
    }
    setShown(m_gpus->parentWidget(), snapshot.usage.gpus > 0);
    m_users->setUsers(details::topUsersOf(snapshot));
    if (hasOtherCards) {
        arrangeTiles();
    }
}

// A view has the last day. What came before is read once.
void OverviewTab::loadWeek()
{
    const auto read = [&services = fleet().services(), cluster = name()] {
        return services.history.usage(cluster, QDateTime::currentDateTimeUtc().addDays(-7));
    };
    m_weekAge.setRemainingTime(std::chrono::hours(1));
    tasks::inBackground(this, read, [this](const QList<slurm::Usage>& samples) {
        m_week = samples;
        showCharts();
    });
}

void OverviewTab::showCharts()
{
    using slurm::Usage;
    if (m_hours > 24 && m_weekAge.hasExpired()) {
        loadWeek();
    }
    const Usage& now = m_view->snapshot->usage;
    const QDateTime since = now.time.addSecs(-3600LL * m_hours);
    const QDateTime startOfDay = m_view->history.value(0, now).time;
    QList<Usage> samples = m_week;
    samples.removeIf([&](const Usage& sample) { return sample.time >= startOfDay; });
    samples << m_view->history << now;
    samples.removeIf([&](const Usage& sample) { return sample.time < since; });

    const auto pointsOf = [&](qint64 Usage::*value) {
        QList<QPointF> points;
        for (const Usage& sample : std::as_const(samples)) {
            points << QPointF(static_cast<double>(sample.time.toSecsSinceEpoch()),
                              static_cast<double>(sample.*value));
        }
        return points;
    };
    m_cpus->setSeries({{.name = "allocated", .points = pointsOf(&Usage::cpusAllocated)}},
                      static_cast<double>(now.cpus));
    m_gpus->setSeries({{.name = "allocated", .points = pointsOf(&Usage::gpusAllocated)}},
                      static_cast<double>(now.gpus));
    m_jobs->setSeries({{.name = "running", .points = pointsOf(&Usage::running)},
                       {"pending", tables::Tone::Warning, Qt::DotLine, pointsOf(&Usage::pending)}},
                      0);
}

} // namespace hpcdeck::desktop
