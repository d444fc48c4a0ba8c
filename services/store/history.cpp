#include "services/store/history.h"

#include <QHash>

namespace hpcdeck::store {

void History::record(const QString& cluster, const slurm::Snapshot& snapshot,
                     const slurm::Snapshot* previous) const
{
    const auto sampleOf = [](const slurm::Snapshot& of) {
        return of.usage.time.toSecsSinceEpoch() / secondsPerSample;
    };
    const auto sameState = [](const slurm::Node& a, const slurm::Node& b) {
        return a.name == b.name && a.state == b.state && a.flags == b.flags;
    };
    const bool newStates =
        previous == nullptr || !std::equal(snapshot.nodes.begin(), snapshot.nodes.end(),
                                           previous->nodes.begin(), previous->nodes.end(), sameState);
    const auto isBusier = [](const slurm::Usage& now, const slurm::Usage& before) {
        return now.cpusAllocated > before.cpusAllocated || now.gpusAllocated > before.gpusAllocated ||
               now.running > before.running || now.pending > before.pending;
    };
    if (!newStates && !isBusier(snapshot.usage, previous->usage) &&
        sampleOf(snapshot) == sampleOf(*previous)) {
        return;
    }
    m_database.transaction([&] {
        // The cluster may have been removed during the refresh.
        if (m_database.query("SELECT 1 FROM clusters WHERE name = ?", {cluster}).isEmpty()) {
            return;
        }
        recordUsage(cluster, snapshot.usage);
        if (newStates) {
            recordStates(cluster, snapshot);
        }
    });
}

void History::recordUsage(const QString& cluster, const slurm::Usage& usage) const
{
    const qint64 time = usage.time.toSecsSinceEpoch() / secondsPerSample * secondsPerSample;
    // A sample has the peak of its minute.
    m_database.query("INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                     " cpus = excluded.cpus, cpus_allocated = max(cpus_allocated, excluded.cpus_allocated),"
                     " gpus = excluded.gpus, gpus_allocated = max(gpus_allocated, excluded.gpus_allocated),"
                     " running = max(running, excluded.running), pending = max(pending, excluded.pending)",
                     {cluster, time, usage.cpus, usage.cpusAllocated, usage.gpus, usage.gpusAllocated,
                      usage.running, usage.pending});
    m_database.query("DELETE FROM usage WHERE cluster = ? AND time <= ?",
                     {cluster, time - qint64(mostSamples) * secondsPerSample});
}

void History::recordStates(const QString& cluster, const slurm::Snapshot& snapshot) const
{
    QHash<QString, QString> known;
    for (const Database::Row& row :
         m_database.query("SELECT node, state FROM node_states WHERE cluster = ?", {cluster})) {
        known[row[0].toString()] = row[1].toString();
    }
    QList<Database::Row> states;
    QList<Database::Row> changes;
    for (const slurm::Node& node : snapshot.nodes) {
        const QString before = known.take(node.name);
        if (before != node.fullState()) {
            states << Database::Row{cluster, node.name, node.fullState()};
            // To see a node for the first time is no change.
            if (!before.isEmpty()) {
                changes << Database::Row{cluster, node.name, snapshot.usage.time.toSecsSinceEpoch(),
                                         node.fullState(), node.reason.left(200)};
            }
        }
    }
    QList<Database::Row> gone;
    for (auto it = known.cbegin(); it != known.cend(); ++it) {
        gone << Database::Row{cluster, it.key()};
    }
    m_database.repeat("REPLACE INTO node_states VALUES (?, ?, ?)", states);
    m_database.repeat("DELETE FROM node_states WHERE cluster = ? AND node = ?", gone);
    m_database.repeat("INSERT INTO node_changes (cluster, node, time, state, reason) VALUES (?, ?, ?, ?, ?)",
                      changes);
    m_database.query("DELETE FROM node_changes WHERE cluster = ? AND id <="
                     " (SELECT id FROM node_changes WHERE cluster = ? ORDER BY id DESC LIMIT 1 OFFSET ?)",
                     {cluster, cluster, mostNodeChanges});
}

QList<slurm::Usage> History::usage(const QString& cluster, const QDateTime& since) const
{
    QList<slurm::Usage> samples;
    for (const Database::Row& row : m_database.query(
             "SELECT time, cpus, cpus_allocated, gpus, gpus_allocated, running, pending FROM usage"
             " WHERE cluster = ? AND time >= ? ORDER BY time",
             {cluster, since.toSecsSinceEpoch()})) {
        samples << slurm::Usage{QDateTime::fromSecsSinceEpoch(row[0].toLongLong(), Qt::UTC),
                                row[1].toLongLong(),
                                row[2].toLongLong(),
                                row[3].toLongLong(),
                                row[4].toLongLong(),
                                row[5].toLongLong(),
                                row[6].toLongLong()};
    }
    return samples;
}

QList<NodeChange> History::changes(const QString& cluster, const QString& node, int limit) const
{
    QList<NodeChange> changes;
    for (const Database::Row& row : m_database.query("SELECT time, state, reason FROM node_changes WHERE "
                                                     "cluster = ? AND node = ? ORDER BY id DESC LIMIT ?",
                                                     {cluster, node, limit})) {
        changes << NodeChange{QDateTime::fromSecsSinceEpoch(row[0].toLongLong(), Qt::UTC), row[1].toString(),
                              row[2].toString()};
    }
    return changes;
}

std::optional<qint64> History::secondsUntilFull(const QString& cluster, const QString& disk, qint64 free,
                                                const QDateTime& time) const
{
    constexpr qint64 secondsPerDiskSample = 600;
    constexpr qint64 longestTrend = 21'600;
    const qint64 now = time.toSecsSinceEpoch();
    const QList<Database::Row> samples = m_database.query(
        "SELECT time, free FROM disks WHERE cluster = ? AND disk = ? AND time > ? ORDER BY time",
        {cluster, disk, now - longestTrend});
    if (samples.isEmpty() || now - samples.last()[0].toLongLong() >= secondsPerDiskSample) {
        m_database.transaction([&] {
            m_database.query("REPLACE INTO disks SELECT name, ?, ?, ? FROM clusters WHERE name = ?",
                             {disk, now, free, cluster});
            m_database.query("DELETE FROM disks WHERE cluster = ? AND time <= ?",
                             {cluster, now - longestTrend});
        });
    }
    // It counts from when the most was free, so that a clean-up does not hide what has come since.
    const auto hasLessFree = [](const Database::Row& a, const Database::Row& b) {
        return a[1].toLongLong() < b[1].toLongLong();
    };
    const auto roomiest = std::max_element(samples.begin(), samples.end(), hasLessFree);
    if (roomiest == samples.end()) {
        return std::nullopt;
    }
    const qint64 span = now - roomiest->at(0).toLongLong();
    const qint64 taken = roomiest->at(1).toLongLong() - free;
    if (span < secondsPerDiskSample || taken <= 0) {
        return std::nullopt;
    }
    return free * span / taken;
}

} // namespace hpcdeck::store
