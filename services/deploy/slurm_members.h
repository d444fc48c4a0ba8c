#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// Keeping Slurm's nodes and reservations in step with a plan. A cluster that is too broken for that can
// still be changed, so both only warn.

// Sets the nodes down, and takes them out of their reservations and out of Slurm. How those reservations
// were is written down first, in the cluster's record.
void retireNodes(QStringList nodes, Operation& operation, const Cluster& before);
// Puts the nodes that were made again back in their reservations, and every node in those that are for all.
// Slurm keeps no reservation without a node, so one for all stays in the record until there is a node again.
void restoreReservations(Operation& operation);

} // namespace hpcdeck::deploy
