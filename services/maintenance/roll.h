#pragma once

#include "services/slurm/actions/impact.h"
#include "services/store/services.h"

namespace hpcdeck::maintenance {

// Rolling maintenance: a batch at a time, each node is drained, awaited until it is empty, given a command,
// rebooted, checked and resumed.

struct RolledNode {
    QString node;
    QString result; // done, failed, skipped or waiting
    QString cause;
};

struct RollPlan {
    Question review;
    slurm::Impact impact;
};

// `roll.waiting` names the nodes. It changes nothing.
RollPlan planRoll(const QString& cluster, const store::Roll& roll, Services& services, Progress& progress);
// These two return once it is over, paused, or has had too many failures. Cancelled, they give back the nodes
// that are only draining.
QList<RolledNode> startRoll(const QString& cluster, const store::Roll& roll, Services& services,
                            Progress& progress);
QList<RolledNode> resumeRoll(const QString& cluster, Services& services, Progress& progress);
// Asks whoever carries it out to finish the nodes that are being worked on, and to take no other.
void pauseRoll(const QString& cluster, Services& services);
// Forgets one that has stopped. A node that it had begun to work on stays drained.
void abortRoll(const QString& cluster, Services& services, Progress& progress);
// "3 nodes are done. 1 has failed: …". It throws that, where a node has failed.
QString outcomeOf(const QList<RolledNode>& nodes, const QString& cluster);

} // namespace hpcdeck::maintenance
