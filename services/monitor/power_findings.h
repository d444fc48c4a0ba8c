#pragma once

#include "services/cloud/adapter.h"
#include "services/slurm/snapshot.h"
#include "services/store/services.h"

namespace hpcdeck::monitor {

// Of a cluster with elastic nodes: what its head says of the budget, of the cloud and of its machines.
QList<Finding> findingsOnPowerSaving(const slurm::Snapshot& snapshot, const Cluster& cluster);

// Where the cloud's instances differ from the deployment's nodes, or from what Slurm says of them. The
// snapshot is older than the instances, and null where Slurm cannot be asked.
QList<Finding> compareWithInstances(const QList<cloud::Instance>& instances, const slurm::Snapshot* snapshot,
                                    const Cluster& cluster);
// The same, for which it asks the cloud with the operator's account. So it needs no head.
QList<Finding> findingsOnBill(const slurm::Snapshot* snapshot, const Cluster& cluster, Services& services,
                              Progress& progress);

} // namespace hpcdeck::monitor
