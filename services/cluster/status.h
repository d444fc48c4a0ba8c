#pragma once

#include "services/core/finding.h"
#include "services/store/store.h"

namespace hpcdeck::cluster {

enum class Status { Ready, Busy, Interrupted, Failed, Stopped };
QString nameOf(Status status);

// From the record, the lock, and what its provider can tell at once. It asks no server.
Status statusOf(const Cluster& cluster);
// The same, for a record that may be a moment old. It is read again where it would pass for interrupted, as
// its operation may just have ended.
std::pair<Cluster, Status> withStatus(Cluster cluster, const store::Store& store);
// Of a cluster with this unfinished operation, once that no longer runs.
Status statusOf(const store::PendingOperation& unfinished);

// Throws where it was stopped on purpose.
void requireNotStopped(const Cluster& cluster);
// For work that cannot go on beside its pending operation.
Error mustRecoverFirst(const Cluster& cluster);

// What the record alone shows to be wrong: an unfinished operation, a cluster that has stopped by itself, an
// overdue credential, an expiry date that is near.
QList<Finding> standingFindings(const Cluster& cluster, Status status);

} // namespace hpcdeck::cluster
