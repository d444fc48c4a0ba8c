#pragma once

#include "services/cluster/login.h"
#include "services/cluster/status.h"
#include "services/monitor/job_watch.h"

namespace hpcdeck::monitor {

// What `findingsIn` looks at.
slurm::Queries queriesForFindings(const Cluster& cluster);
// All that a snapshot shows to be wrong with a cluster, its missing nodes included. Some findings take the
// controller's counts of an earlier time, and some its ended jobs.
QList<Finding> findingsIn(const slurm::Snapshot& snapshot, const store::Counts& earlier, const JobWatch& jobs,
                          const Cluster& cluster, Services& services);
// A cluster that cannot be asked, as a finding.
Finding findingOf(const Error& error, const Cluster& cluster);

// Connects, and gathers every finding. With `fromInside` it also checks the nodes themselves.
QList<Finding> checkUp(const Cluster& cluster, bool fromInside, Services& services, Progress& progress);

} // namespace hpcdeck::monitor
