#pragma once

#include "services/jobs/reader.h"

namespace hpcdeck::jobs {

// That one period can have.
constexpr qint64 mostRuns = 500'000;

// The runs that ended in a period, as far as they are known.
struct History {
    QList<slurm::Run> runs; // The latest first.
    store::JobSource source;
    std::optional<Error> failure; // Why Slurm has not told what the store lacks.
    qint64 now = 0;               // By the cluster's clock, where it was asked.
    bool isCut = false;           // The period has more runs, which are older.

    // What it may lack, and why. Empty where that is nothing.
    QString caveat() const;
};

// Asks Slurm for what the store lacks, and keeps that. It throws only where the store fails.
History readHistory(const store::Span& period, const Reader& reader);

// Adds the runs that were under way at the period's end, which have used a part of it too.
void addUnfinished(History& history, const store::Span& period, const Reader& reader);

// The commonest way in which a task failed, or else the commonest state.
QString stateOfArray(const QMap<QString, qint64>& tasksByState);

// The tasks of an array become one run: the longest, with the counts, times and nodes of all. A task that
// was requeued keeps its later runs apart.
QList<slurm::Run> foldArrays(QList<slurm::Run> runs);

} // namespace hpcdeck::jobs
