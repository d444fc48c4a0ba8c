#pragma once

#include "services/jobs/reader.h"
#include "services/slurm/queries/shares.h"

namespace hpcdeck::jobs {

// That one list can have.
constexpr qint64 mostRuns = 500'000;

// The runs that ended in a period, as far as they are known.
struct History {
    QList<slurm::Run> runs; // The latest first.
    store::JobSource source;
    std::optional<Error> failure; // Why Slurm has not told what the store lacks.
    qint64 now = 0;               // By the cluster's clock, where it was asked.
    bool isCut = false;           // The period has more runs, which are older.
    bool lacksAccountTree = false;

    // What it may lack, and why. Empty where that is nothing.
    QString caveat() const;
    slurm::queries::Parents parents() const;
};

// Asks Slurm for what the store lacks of the latest `most` runs, and keeps that. It lists none of them, and
// throws only where the store fails.
History updateHistory(const store::Span& period, qint64 most, const Reader& reader);
// The same, with the runs.
History readHistory(const store::Span& period, const Reader& reader);
// Brings its parents of accounts up to date.
void updateAccountTree(History& history, const Reader& reader);

// The commonest way in which a task failed, or else the commonest state.
QString stateOfArray(const QMap<QString, qint64>& tasksByState);

// The tasks of an array become one run: the longest, with the counts, times and nodes of all. A task counts
// once, as its latest run ended. The runs come with the latest first.
QList<slurm::Run> foldArrays(QList<slurm::Run> runs);

} // namespace hpcdeck::jobs
