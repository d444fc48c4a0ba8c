#pragma once

#include "services/jobs/job_record.h"

// Why a job waits, in numbers.
namespace hpcdeck::jobs {

// Among the jobs of its first partition that could start.
struct PlaceInQueue {
    QString partition;
    qint64 place = 0; // From 1.
    qint64 waiting = 0;
    qint64 cpusAhead = 0;
};

// Empty for a job that is held, or waits for a time or another job.
std::optional<PlaceInQueue> placeOf(const slurm::Remembered& job, const slurm::Snapshot& snapshot);

// The limits that its reason may mean, the fullest first.
QList<slurm::queries::Limit> limitsHitBy(const slurm::Remembered& job, const FromController& controller);

// Its own, or the maintenance that it would run into. Null where there is none.
const slurm::Reservation* reservationOf(const slurm::Remembered& job, const slurm::Snapshot& snapshot);

struct Dependency {
    QString id;
    QString condition; // "to end well".
    QString standing;  // "is running.", or why it waits in its turn.
};
QList<Dependency> dependenciesOf(const slurm::Remembered& job, const slurm::Snapshot& snapshot);

// In a few sentences. A wait for other jobs is followed to its cause, which takes a look at the whole queue.
QString reasonInWords(const slurm::Remembered& job, const slurm::Snapshot& snapshot);
QString reasonInWords(const slurm::Job& job, const slurm::Snapshot& snapshot);

} // namespace hpcdeck::jobs
