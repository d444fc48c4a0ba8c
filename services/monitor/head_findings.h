#pragma once

#include "services/core/finding.h"
#include "services/store/services.h"

namespace hpcdeck::monitor {

// What ends a cluster while Slurm still looks well.

// Disks and inodes that fill up, a controller that can take no job, and nodes that have missed a renewal.
QList<Finding> findingsOnHead(const slurm::Snapshot& snapshot, const Cluster& cluster,
                              const store::History& history);
// A Vault token that ends within a day. A Vault that does not answer gives none.
QList<Finding> findingsOnToken(const Cluster& cluster, Services& services);

} // namespace hpcdeck::monitor
