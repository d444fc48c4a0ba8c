#pragma once

#include "services/core/finding.h"
#include "services/store/services.h"

namespace hpcdeck::workflows {

// Finishes whatever was interrupted or failed, and starts a cluster that is stopped. A folder that is
// older than the cluster is brought up to date from its head. `busyNodes` is as for a change.
void recover(const QString& name, const QString& busyNodes, Services& services, Progress& progress);

// What differs between the cluster and its plan. It changes nothing.
QList<Finding> drift(const QString& name, Services& services, Progress& progress);

} // namespace hpcdeck::workflows
