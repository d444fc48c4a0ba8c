#pragma once

#include "services/workflows/act.h"

namespace hpcdeck::workflows {

// For the review of a limit or a share that has no effect without those lines in slurm.conf.
QString warningOfLackingOptions(const QStringList& lines, const Cluster& cluster);
// On a cluster that hpcdeck made: asks, gives every user an association, adds all such lines, and restarts
// the controller. Saying no is no failure.
void offerEnforcement(const Cluster& cluster, const Borrow& borrow, Services& services, Progress& progress);

} // namespace hpcdeck::workflows
