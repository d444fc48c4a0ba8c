#pragma once

#include "services/slurm/actions/action.h"

namespace hpcdeck::slurm {

// What an action would do to the cluster's users.
struct Impact {
    struct Loss {
        qint64 cpus = 0;
        qint64 gpus = 0;
    };

    QStringList nodes;
    QStringList jobs; // Those that it is about, or that run on its nodes.
    QStringList users;
    qint64 jobsEnded = 0;       // Killed, or started again from their beginning.
    QMap<QString, Loss> losses; // By partition.
    QDateTime emptyAt;    // When its nodes will be, by their jobs' limits. Invalid where a job has none.
    QStringList stranded; // Waiting jobs that could then never start.
    // Where a job without --time would run into a reservation, and a default time that would let it start.
    QStringList blockedPartitions;
    QString suggestedLimit;

    QStringList sentences;
    QStringList warnings; // The sentences about what is lost.
};

// What `impactOf` looks at.
Queries queriesForImpact(const ActionSet& set);
Impact impactOf(const Effect& effect, const Snapshot& snapshot);
// The jobs that the ids stand for. A waiting array is one, if any of its tasks is meant.
QList<const Job*> jobsCalled(const QStringList& ids, const Snapshot& snapshot);
// Those that run, or are suspended, on any of the nodes.
QList<const Job*> jobsOn(const QStringList& nodes, const Snapshot& snapshot);
// The ids of those that run in the reservation, and that Slurm would end if it ended then.
QStringList jobsOutlasting(const QString& reservation, const QDateTime& end, const Snapshot& snapshot);
// "7 (ada), 9 (bob) and 3 more".
QString briefJobList(const QList<const Job*>& jobs);

} // namespace hpcdeck::slurm
