#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// An operation waits for the nodes that it has made or started. How the others are is the cluster's health,
// and no part of its outcome.

// How long new nodes may take to register with Slurm, and how often to ask.
struct Timeout {
    std::chrono::seconds limit;
    std::chrono::milliseconds interval;
};

QStringList unregisteredNodes(const QStringList& expected, const slurm::Snapshot& snapshot);
// Its limit is the operator's, where they have set one.
Timeout timeoutFor(const Operation& operation);
// Those that applying the changes makes, starts or sets up again. It is asked before they are applied.
QStringList nodesAwaitedAfter(const QList<Change>& changes, const Cluster& before, const Cluster& after);
// Waits until they have registered with Slurm, finishes the operation, and warns of any other node that is
// absent. Past the deadline it throws, and only a cluster that was never ready is left unfinished.
void finishOnceReady(Operation& operation, const QStringList& awaited);

} // namespace hpcdeck::deploy
