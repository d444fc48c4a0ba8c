#pragma once

#include "services/store/services.h"

namespace hpcdeck::workflows {

// After a review. A cloud's instances are shelved, and a local cluster's processes ended. `busyNodes` is
// wait, requeue, kill, or empty to ask.
void stop(const QString& name, const QString& busyNodes, Services& services, Progress& progress);
// Starts whatever of the cluster is stopped, and waits until its nodes are back in Slurm.
void start(const QString& name, Services& services, Progress& progress);

} // namespace hpcdeck::workflows
