#pragma once

#include "services/slurm/runs/run.h"
#include "services/slurm/snapshot.h"

namespace hpcdeck::jobs {

// Follows running jobs from one refresh to the next. Without accounting, nothing else tells of a run that was
// requeued, or that the controller forgets at once.
class SeenJobs {
public:
    // The runs that have ended since the last snapshot.
    QList<slurm::Run> endedIn(const slurm::Snapshot& snapshot);

private:
    QHash<QString, slurm::Job> m_running; // As each was when it last ran.
};

} // namespace hpcdeck::jobs
