#pragma once

#include "services/deploy/operation.h"
#include "services/slurm/actions/action.h"

namespace hpcdeck::deploy {

// Taking nodes out of Slurm before a plan removes or replaces them. A cluster that is too broken for that can
// still be changed.

// Where jobs run there, it drains the nodes and deals with the jobs: by `way`, which is wait, requeue or
// kill, or as the operator chooses. Without a choice they are left to `retireNodes`. Where the operator stops
// the wait, the nodes are resumed.
void emptyNodes(const QStringList& nodes, QString way, const Operation& operation, const Cluster& before);
// Throws unless it is one of those three, or empty.
void requireWayWithBusyNodes(const QString& way);

// Drains the nodes, ends what still runs there, and takes them out of their reservations and out of Slurm.
// Returns how those reservations were.
slurm::States retireNodes(QStringList nodes, const Operation& operation, const Cluster& before);
// Puts the nodes that were made again back in their reservations.
void restoreReservations(const slurm::States& reservations, const Operation& operation);

} // namespace hpcdeck::deploy
