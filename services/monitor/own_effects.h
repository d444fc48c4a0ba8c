#pragma once

#include "services/core/finding.h"
#include "services/store/cluster.h"

namespace hpcdeck::monitor {

// Takes out of a cluster's findings what hpcdeck's own work on it causes, and leaves all else. `isBusy` says
// that an operation holds its lock. One that plans, asks or waits for jobs has caused only its drains.
void holdBackOwnEffects(QList<Finding>& findings, const Cluster& cluster, bool isBusy);

} // namespace hpcdeck::monitor
