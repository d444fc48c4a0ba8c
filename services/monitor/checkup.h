#pragma once

#include "services/cluster/login.h"
#include "services/cluster/status.h"

namespace hpcdeck::monitor {

// What `findingsIn` looks at.
slurm::Queries queriesForFindings(const Cluster& cluster);
// All that one snapshot shows to be wrong with a cluster, its missing nodes included.
QList<Finding> findingsIn(const slurm::Snapshot& snapshot, const Cluster& cluster, Services& with);
// A cluster that cannot be asked, as a finding.
Finding findingOf(const Error& error, const Cluster& cluster);

// Connects, and gathers every finding. With `fromInside` it also checks the nodes themselves.
QList<Finding> checkUp(const Cluster& cluster, bool fromInside, Services& with, Progress& progress);

} // namespace hpcdeck::monitor
