#pragma once

#include "services/slurm/queries/statistics.h"
#include "services/store/last_seen.h"

namespace hpcdeck::monitor {

// What a later look compares with.
store::Counts countsOf(const slurm::queries::Statistics& statistics);
// Whether these are to take the place of the earlier counts, which they do once a minute.
bool areWorthKeeping(const slurm::queries::Statistics& statistics, const store::Counts& earlier);

// A slow scheduler, a growing accounting queue, and a user who floods the controller.
QList<Finding> findingsOnScheduler(const slurm::queries::Statistics& now, const store::Counts& earlier);

} // namespace hpcdeck::monitor
