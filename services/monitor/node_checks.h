#pragma once

#include "services/cluster/login.h"
#include "services/core/finding.h"

// What only the nodes themselves can tell. It takes the admin key, and goes through the head.
namespace hpcdeck::monitor {

// Looks at slurmd, munge, the clock, /home, the disks, GPUs and cloud-init, on the head and on each node that
// is not powered down. The snapshot may be null.
QList<Finding> checkNodes(const Cluster& cluster, const slurm::Snapshot* snapshot, Services& services,
                          Progress& progress);

// The findings in one node's answer to the check. `skew` is how far its clock is from the head's, in seconds.
QList<Finding> readNodeCheck(const QByteArray& answer, qint64 skew);

Finding noLoginFromHead(const Error& error);
// One finding for each message, about all the nodes that have it.
QList<Finding> groupedByNodes(const QStringList& nodes, const QList<QList<Finding>>& ofEach);

} // namespace hpcdeck::monitor
