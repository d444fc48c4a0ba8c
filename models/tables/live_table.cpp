#include "models/tables/live_table.h"

#include "models/tasks/background.h"

namespace hpcdeck::tables {

LiveTable::LiveTable(const TableSpec& spec, TableModel& rows, Services& services)
    : m_spec(spec), m_rows(rows), m_services(services), m_options(spec.completed({}))
{
    m_patience.setSingleShot(true);
    m_patience.callOnTimeout(this, &LiveTable::caveatChanged);
    connect(&rows, &TableModel::arranged, this, &LiveTable::followRows);
}

void LiveTable::present(const Cluster& cluster, const monitor::SharedView& view,
                        const std::shared_ptr<slurm::ScriptRunner>& backgroundQueries)
{
    if (m_spec.fetch) {
        m_cluster = cluster;
        m_backgroundQueries = backgroundQueries;
        fetch();
        return;
    }
    if (m_spec.fromStore) {
        readFromStore(cluster);
        return;
    }
    const bool wasStopped = std::exchange(m_isStopped, cluster.deployment.stopped);
    if (m_isStopped && !wasStopped) {
        m_awaited = {{makeTable<int>({}, {}), nullptr}};
        m_rows.setTable(m_awaited.last().first);
    }
    if (!view || !view->snapshot->results.contains(m_spec.queries.first())) {
        return;
    }
    const slurm::SharedSnapshot& latest = m_awaited.isEmpty() ? m_snapshot : m_awaited.last().second;
    if (view->snapshot != latest) {
        m_awaited.emplace_back(m_spec.fromSnapshot(view->snapshot), view->snapshot);
        m_rows.setTable(m_awaited.last().first);
    }
}

// The snapshot moves on together with the rows, which are arranged on another thread.
void LiveTable::followRows()
{
    for (qsizetype index = 0; index < m_awaited.size(); ++index) {
        if (m_awaited[index].first == m_rows.table()) {
            m_snapshot = m_awaited[index].second;
            m_awaited.remove(0, index + 1);
            return;
        }
    }
}

void LiveTable::readFromStore(const Cluster& cluster)
{
    const auto show = [this, turn = ++m_reads](const SharedTable& table,
                                               const std::optional<Error>& failure) {
        if (turn == m_reads) {
            m_storeFailure = failure;
            m_rows.setTable(table);
        }
    };
    const auto read = [&spec = m_spec, &services = m_services, cluster] {
        return spec.fromStore(cluster, services);
    };
    const auto done = [show](const SharedTable& table) { show(table, std::nullopt); };
    const auto failed = [show](const Error& error) { show(makeTable<int>({}, {}), error); };
    tasks::inBackground(this, read, done, failed);
}

void LiveTable::setOptions(const Options& options)
{
    Options chosen = m_options;
    chosen.insert(options);
    chosen = m_spec.completed(chosen);
    if (std::exchange(m_options, chosen) != chosen) {
        m_stage = Stage::Stored;
        m_poll.reset();
        fetch();
    }
}

void LiveTable::fetch()
{
    if (!m_cluster || !m_poll.isDue()) {
        return;
    }
    const auto work = [&spec = m_spec, &services = m_services, cluster = *m_cluster, options = m_options,
                       backgroundQueries =
                           m_stage == Stage::Stored ? nullptr : m_backgroundQueries](Progress& progress) {
        return spec.fetch(options, {cluster, services, backgroundQueries.get(), progress});
    };
    m_poll.start(
        m_spec.fetchEvery, work, [this](const Fetched& fetched) { showFetched(fetched, std::nullopt); },
        [this](const Error& error) { showFetched({makeTable<int>({}, {})}, error); });
}

void LiveTable::showFetched(const Fetched& fetched, const std::optional<Error>& failure)
{
    m_fetched = fetched;
    m_storeFailure = failure;
    m_rows.setTable(fetched.table);
    m_stage =
        m_stage == Stage::Stored && m_backgroundQueries && !failure ? Stage::FirstAnswer : Stage::Answered;
    if (m_stage == Stage::FirstAnswer) {
        m_patience.start(std::chrono::seconds(1));
        m_poll.reset();
        fetch();
    }
}

QString LiveTable::caveat() const
{
    if (m_stage == Stage::FirstAnswer && !m_patience.isActive() && m_fetched.table->rowCount() > 0) {
        return "These are cached results. Slurm is being asked for the rest…";
    }
    return m_snapshot ? m_spec.caveatIn(*m_snapshot) : m_fetched.caveat;
}

QString LiveTable::whileLoading() const
{
    return m_spec.fromStore ? "Loading…" : "Waiting for the cluster…";
}

QString LiveTable::whenEmpty() const
{
    if (m_isStopped) {
        return "The cluster is stopped.";
    }
    if (m_stage == Stage::FirstAnswer) {
        return "Asking Slurm…";
    }
    if (m_fetched.failure) {
        return m_fetched.failure->text();
    }
    const std::optional<Error> failure =
        m_snapshot ? m_snapshot->failureOf(*m_spec.queries.first()) : m_storeFailure;
    if (m_snapshot && m_snapshot->isPartial(*m_spec.queries.first())) {
        return "This account has no " + m_spec.noun + ". Others may: attach as an operator to see theirs.";
    }
    return failure ? failure->text() : m_spec.whenEmpty;
}

QList<details::DetailSection> LiveTable::details(const QString& key) const
{
    if (m_fetched.details) {
        return m_fetched.details(key);
    }
    if (!m_snapshot || !m_spec.details) {
        return {};
    }
    return m_spec.details(*m_snapshot, key);
}

details::Timeline LiveTable::timeline(const QString& key) const
{
    return m_snapshot && m_spec.timeline ? m_spec.timeline(*m_snapshot, key) : details::Timeline();
}

QList<const slurm::ActionSpec*> LiveTable::actions() const
{
    QList<const slurm::ActionSpec*> all;
    if (m_spec.actions != nullptr) {
        for (const slurm::ActionSpec& action : m_spec.actions->actions) {
            all << &action;
        }
    }
    return all;
}

bool LiveTable::actsOnSeveral() const
{
    return m_spec.actions != nullptr && m_spec.actions->targets != slurm::ActionSet::Targets::One;
}

} // namespace hpcdeck::tables
