#pragma once

#include "services/deploy/admins_slurm.h"
#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// Getting the jobs off nodes before those are removed, replaced or stopped.

// The reasons of these drains, by which they are told from anyone else's.
constexpr auto reasonOfRemoval = "being removed by hpcdeck";
constexpr auto reasonOfStop = "being stopped by hpcdeck";

// Throws unless it is wait, requeue or kill, or empty.
void requireWayWithBusyNodes(const QString& way);
// For a review: "will be requeued".
QString fateOfJobs(const QString& way);

// Drains the nodes of that cluster, and returns once their jobs are dealt with: by `way`, or as the operator
// chooses. Without a choice it waits, for as long as the setting busy_timeout says. Where it throws, the
// nodes are back in service.
void emptyNodes(QStringList nodes, const QString& reason, QString way, const Cluster& cluster,
                const Operation& operation);
// Drains those of the nodes that are in service, and returns how the cluster is after that.
slurm::SharedSnapshot drainNodes(const QStringList& nodes, const QString& reason, AdminsSlurm& admin);
// Those of the nodes whose drain has one of the two reasons.
QStringList nodesWithOurDrain(QStringList nodes, const slurm::Snapshot& snapshot);
// Resumes those. A node that someone has given another reason stays out.
void endOurDrains(const QStringList& nodes, AdminsSlurm& admin);
// The same on a connection of its own, also after the work was cancelled.
void endOurDrainsOrWarn(const QStringList& nodes, const Cluster& cluster, const Operation& operation);

} // namespace hpcdeck::deploy
