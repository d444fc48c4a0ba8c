#pragma once

#include "models/details/section.h"
#include "models/details/timeline.h"
#include "services/jobs/job_record.h"

namespace hpcdeck::details {

// A job's page, but for its output and its script.
struct JobDetails {
    QString title;
    tables::Cell state;
    QString story;
    QStringList hints;
    QStringList caveats;
    Timeline timeline;
    QList<DetailSection> sections;
};

// The snapshot gives the queue of a job that waits, and may be empty. The record must know the job.
JobDetails detailsOf(const jobs::JobRecord& jobRecord, const slurm::Snapshot& snapshot);
QJsonObject jsonOf(const jobs::JobRecord& jobRecord, const slurm::Snapshot& snapshot);

// The section "Why it waits", and the same as JSON.
DetailSection waitOf(const slurm::Remembered& job, const jobs::FromController& controller,
                     const slurm::Snapshot& snapshot);
QJsonObject waitJsonOf(const slurm::Remembered& job, const jobs::FromController& controller,
                       const slurm::Snapshot& snapshot);

} // namespace hpcdeck::details
