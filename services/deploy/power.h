#pragma once

#include "services/deploy/operation.h"

// Stopping a cluster on purpose, and starting it again. Its disks and its queue stay. Both can be repeated.
namespace hpcdeck::deploy {

// Before the apply that makes the last elastic nodes always on, in a cloud that takes the head's credential
// away first.
void wakeWhileHeadCan(const Cluster& before, const Operation& operation);

// Names the running jobs, and what stays billed.
void reviewStop(Operation& operation, const QString& busyNodes);
// Deals with the jobs first, as `emptyNodes` does. `whileItRuns` is called once they are gone.
void stopNodes(
    Operation& operation, const QString& busyNodes, const std::function<void()>& whileItRuns = [] {});
// Begins the operation, and leaves it unfinished. False where a part of the cluster no longer exists.
bool startWhatWasStopped(Operation& operation);
// The cluster is ready when this returns.
void startNodes(Operation& operation);

} // namespace hpcdeck::deploy
