#include "services/monitor/refresher.h"

#include "services/core/log.h"
#include "services/monitor/checkup.h"
#include "services/monitor/scheduler_findings.h"
#include "services/slurm/health.h"

namespace hpcdeck::monitor {
namespace {

QStringList nodesTurnedBad(const slurm::Snapshot& before, const slurm::Snapshot& now)
{
    QStringList turned;
    for (const slurm::Node& node : now.nodes) {
        const bool isFaulty = node.isBad() && !slurm::awaitsPowerDown(node);
        const slurm::Node* was = isFaulty ? before.node(node.name) : nullptr;
        if (was != nullptr && (!was->isBad() || slurm::awaitsPowerDown(*was))) {
            turned << node.name;
        }
    }
    return turned;
}

bool isFresh(const slurm::Query& query, const slurm::QueryResult& result, bool isWanted)
{
    const std::chrono::seconds pace = isWanted ? query.pace : std::max(query.pace, query.restingPace);
    const qint64 age = result.time.secsTo(QDateTime::currentDateTimeUtc());
    return result.time.isValid() && age >= 0 && age < pace.count();
}

} // namespace

Refresher::Refresher(Services& services, std::shared_ptr<ssh::Keyring> keyring,
                     std::shared_ptr<slurm::Slurm> connected)
    : m_services(services), m_keyring(std::move(keyring)), m_slurm(std::move(connected))
{
}

SharedView Refresher::remembered(const Cluster& cluster) const
{
    const slurm::SharedSnapshot snapshot = m_services.lastSeen.nodes(cluster.name);
    return snapshot ? std::make_shared<View>(View{.snapshot = snapshot, .isRemembered = true}) : nullptr;
}

slurm::Slurm& Refresher::connect(const Cluster& cluster, Progress& progress)
{
    if (!m_slurm || !m_slurm->connection().isAlive()) {
        qCDebug(logs::monitor) << "connecting to" << cluster.name;
        disconnect();
        m_slurm =
            std::make_shared<slurm::Slurm>(cluster::connectTo(cluster, m_services, progress, *m_keyring));
        askEverything();
    }
    m_slurm->keepPrograms();
    return *m_slurm;
}

SharedView Refresher::takeTurn(const Cluster& cluster, const Turn& turn, Progress& progress)
{
    SharedView view = refresh(cluster, turn.wanted, progress);
    if (!turn.accept(view)) {
        askEverything();
        view = refresh(cluster, turn.wanted, progress);
    }
    if (m_jobs.takeTurn(*view->snapshot)) {
        const qsizetype before = m_jobs.findingsIn(*view->snapshot).size();
        turn.lookAtJobs();
        if (m_jobs.findingsIn(*view->snapshot).size() != before) {
            view = refresh(cluster, turn.wanted, progress);
        }
    }
    try {
        const SharedView withHistory = record(cluster);
        return withHistory ? withHistory : view;
    } catch (const Error& error) {
        // A failure of the store must not hide a good view.
        qCWarning(logs::monitor).noquote() << error.cause();
        return view;
    }
}

SharedView Refresher::refresh(const Cluster& cluster, const slurm::Queries& wanted, Progress& progress)
{
    slurm::Queries queries = queriesForFindings(cluster);
    for (const slurm::Query* query : wanted) {
        if (!queries.contains(query)) {
            queries << query;
        }
    }

    const slurm::Snapshot* before = m_last->snapshot.get();
    slurm::Slurm& slurm = connect(cluster, progress);
    slurm::Results known;
    slurm::Queries due;
    for (const slurm::Query* query : std::as_const(queries)) {
        known[query] = before != nullptr ? before->results.value(query) : slurm::QueryResult();
        if (m_asksEverything || !isFresh(*query, known[query], wanted.contains(query))) {
            due << query;
        }
    }

    // It stays so after a failure, as the controller may have started again.
    askEverything();
    View view{.snapshot = slurm.snapshot(progress, due, known), .history = m_last->history};
    m_asksEverything = false;
    noteCounts(*view.snapshot);
    view.findings = findingsIn(*view.snapshot, m_earlierCounts, m_jobs, cluster, m_services);
    if (before != nullptr) {
        view.nodesTurnedBad = nodesTurnedBad(*before, *view.snapshot);
    }
    m_last = std::make_shared<View>(view);
    return m_last;
}

void Refresher::noteCounts(const slurm::Snapshot& snapshot)
{
    for (const slurm::queries::Statistics& statistics : snapshot.rows(slurm::queries::statistics())) {
        if (areWorthKeeping(statistics, m_laterCounts)) {
            m_earlierCounts = std::exchange(m_laterCounts, countsOf(statistics));
        }
    }
}

void Refresher::recordHealth(const Cluster& cluster, const store::Health& health)
{
    m_services.lastSeen.setHealth(cluster.name, health);
    m_recordedHealth = health;
}

void Refresher::recordFailure(const Cluster& cluster, const Error& error)
{
    recordHealth(cluster, store::Health::of({findingOf(error, cluster)}));
}

SharedView Refresher::record(const Cluster& cluster)
{
    const slurm::Snapshot& snapshot = *m_last->snapshot;
    const QDateTime now = snapshot.usage.time;
    const QList<slurm::Usage>& known = m_last->history;
    const store::Health health = store::Health::of(m_last->findings);
    const bool hasOtherJobs = !m_recorded || m_recorded->jobs.constData() != snapshot.jobs.constData();
    if (hasOtherJobs && !m_jobs.hasAccounting()) {
        m_services.endedJobs.add(cluster.name, m_seenJobs.endedIn(snapshot));
    }
    if (!known.isEmpty() && known.last().time.secsTo(now) < store::History::secondsPerSample) {
        if (health.problems != m_recordedHealth.problems || health.message != m_recordedHealth.message) {
            recordHealth(cluster, health);
        }
        m_services.history.record(cluster.name, snapshot, m_recorded.get());
        m_recorded = m_last->snapshot;
        return nullptr;
    }
    // Each transaction waits for the disk, so a sample's writes share one.
    m_services.database.transaction([&] {
        recordHealth(cluster, health);
        m_services.history.record(cluster.name, snapshot, m_recorded.get());
        m_services.lastSeen.setNodes(cluster.name, snapshot);
    });
    m_recorded = m_last->snapshot;
    m_last = std::make_shared<View>(View{m_last->snapshot, m_last->findings, lastDayOf(cluster, now)});
    return m_last;
}

// Only the samples that are new are read.
QList<slurm::Usage> Refresher::lastDayOf(const Cluster& cluster, const QDateTime& now) const
{
    const QDateTime dayAgo = now.addDays(-1);
    QList<slurm::Usage> samples = m_last->history;
    samples.removeIf([&](const slurm::Usage& sample) { return sample.time < dayAgo; });
    // The last one may have had a peak since.
    const QDateTime since = samples.isEmpty() ? dayAgo : samples.takeLast().time;
    return samples + m_services.history.usage(cluster.name, since);
}

} // namespace hpcdeck::monitor
