#pragma once

#include "services/core/finding.h"
#include "services/store/cluster.h"

namespace hpcdeck {

enum class Status { Ready, Busy, Interrupted, Failed, Stopped };
QString nameOf(Status status);

// From the record, the lock and, for a local cluster, its processes. It asks no server.
Status statusOf(const Cluster& cluster);

// What the record alone shows to be wrong: an unfinished operation, a stopped cluster, an overdue password.
QList<Finding> standingFindings(const Cluster& cluster, Status status);

} // namespace hpcdeck
