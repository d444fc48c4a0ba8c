#pragma once

#include "services/jobs/reader.h"
#include "services/slurm/queries/limits.h"
#include "services/slurm/runs/remembered.h"

// All that is known of one job. The controller and the database are asked apart, so that neither waits for
// the other.
namespace hpcdeck::jobs {

// A job, a task or an array, by its id.
struct JobName {
    QString id;
    qint64 submitted = 0; // Of one run. 0 for the latest.

    // From "12", "12_5", or a run's key. Throws for anything else.
    static JobName of(const QString& text);
};

struct FromController {
    qint64 now = 0;
    QList<slurm::Remembered> jobs;
    QList<slurm::Step> steps; // That run now.
    // For a job that waits.
    QList<std::pair<QString, qint64>> priorityParts;
    bool isFirstComeFirstServed = false;
    slurm::queries::Limits limits;
    QString partitionQos;
    std::optional<Error> failure;
};

struct FromRecords {
    QList<slurm::Run> runs;
    QHash<QString, slurm::Measured> usedSoFar; // By the steps that run now.
    QHash<qint64, QString> cancellers;         // By uid.
    bool hasAccounting = true;
    std::optional<Error> failure;
};

// Neither throws where Slurm fails.
FromController askController(const JobName& name, const Reader& reader);
// The accounting database, or else the store.
FromRecords askRecords(const JobName& name, const FromController& controller, const Reader& reader);

struct JobRecord {
    JobName name;
    FromController controller;
    std::optional<FromRecords> records; // Empty until they have been read.

    std::optional<slurm::Run> run;           // Empty for an array, and for a job that nobody knows.
    std::optional<slurm::Remembered> queued; // Where the controller still has that run.
    QList<slurm::Run> others;                // Of that id, the earliest first.
    QList<slurm::Run> tasks;                 // Of an array, or the parts of a heterogeneous job.

    bool isKnown() const { return run || !tasks.isEmpty(); }
    bool hasEnded() const;
    // Why nothing is known.
    Error absence() const;
    // What may be missing from it, and why.
    QStringList caveats() const;
};

JobRecord jobRecordOf(const JobName& name, FromController controller, std::optional<FromRecords> records);
// Asks both, and throws where neither knows the job.
JobRecord readJobRecord(const JobName& name, const Reader& reader);

} // namespace hpcdeck::jobs
