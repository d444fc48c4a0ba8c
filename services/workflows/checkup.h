#pragma once

#include "services/workflows/login.h"
#include "services/workflows/status.h"

namespace hpcdeck {

// All that one snapshot shows to be wrong with a cluster, its missing nodes included.
QList<Finding> findingsIn(const Snapshot& snapshot, const Cluster& cluster);
// A cluster that cannot be asked, as a finding.
Finding findingOf(const Error& error, const Cluster& cluster);

// Connects, and gathers every finding. With `fromInside` it also checks the nodes themselves.
QList<Finding> checkUp(const Cluster& cluster, bool fromInside, Services& with, Progress& progress);

} // namespace hpcdeck
