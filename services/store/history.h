#pragma once

#include "services/slurm/snapshot.h"
#include "services/store/database.h"

namespace hpcdeck::store {

struct NodeChange {
    QDateTime time;
    QString state;
    QString reason;
};

// What a cluster was like while hpcdeck watched it. Each cluster's share is bounded: the oldest goes first.
class History {
public:
    static constexpr int secondsPerSample = 60;
    static constexpr int mostSamples = 7 * 24 * 60;
    static constexpr int mostNodeChanges = 50'000;

    explicit History(Database database) : m_database(std::move(database)) {}

    // `previous` is the snapshot that this process recorded last, if any; with it, a quiet refresh reads
    // nothing.
    void record(const QString& cluster, const slurm::Snapshot& snapshot,
                const slurm::Snapshot* previous = nullptr) const;

    // Notes how much of a disk's room or inodes is free, and returns the seconds until none is, at the rate
    // of the last six hours. Empty where it is not falling, or has been seen for less than ten minutes.
    std::optional<qint64> secondsUntilFull(const QString& cluster, const QString& disk, qint64 free,
                                           const QDateTime& time) const;
    // Oldest first.
    QList<slurm::Usage> usage(const QString& cluster, const QDateTime& since) const;
    // Newest first.
    QList<NodeChange> changes(const QString& cluster, const QString& node, int limit = 50) const;

private:
    void recordUsage(const QString& cluster, const slurm::Usage& usage) const;
    void recordStates(const QString& cluster, const slurm::Snapshot& snapshot) const;

    Database m_database;
};

} // namespace hpcdeck::store
