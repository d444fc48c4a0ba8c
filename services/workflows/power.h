#pragma once

#include "services/store/services.h"

namespace hpcdeck::workflows {

// After a review. A cloud's instances are shelved, and a local cluster's processes ended.
void stop(const QString& name, Services& with, Progress& progress);
// Starts whatever of the cluster is stopped, and waits until its nodes are back in Slurm.
void start(const QString& name, Services& with, Progress& progress);

} // namespace hpcdeck::workflows
