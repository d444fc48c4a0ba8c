#pragma once

#include "services/core/finding.h"
#include "services/store/services.h"

// Findings on what a catalog entry has made.
namespace hpcdeck::monitor {

// Whether the failure to ask Slurm is to be expected, as the nodes are still setting themselves up.
bool isDueToSetUp(const Error& error, const Cluster& cluster);
Finding findingOfSetUp(const Error& error, const Cluster& cluster);
// Call it once Slurm has answered.
void noteSetUpIsOver(const Cluster& cluster, Services& services);
// The end of the log that its entry names, from the node that one logs in to.
QString logOfSetUp(const Cluster& cluster, Services& services, Progress& progress);

// Leaves out the nodes of its pool that are off on purpose.
void spareIdlePool(QList<Finding>& findings, const Cluster& cluster);

// Asks Kubernetes, and notes the result for `list`. Throws where it cannot be asked.
QList<Finding> findingsInKubernetes(const Cluster& cluster, Services& services, const Progress& progress);

} // namespace hpcdeck::monitor
