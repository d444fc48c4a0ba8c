#pragma once

#include "services/core/finding.h"
#include "services/slurm/snapshot.h"

namespace hpcdeck::slurm {

// What is wrong in a snapshot, grouped by cause, the worst first. `sharedMachine` says that all nodes report
// one machine's load and memory, which then tell nothing about any of them.
QList<Finding> diagnose(const Snapshot& snapshot, bool sharedMachine = false);

// It is drained only until it is powered down, as after POWER_DOWN_ASAP. Slurm then lifts the drain itself.
bool awaitsPowerDown(const Node& node);

// Fills in the subject and the count of a finding about `nodes`: "37 nodes: Kill task failed".
Finding aboutNodes(Finding finding, const QStringList& nodes);
void sortByUrgency(QList<Finding>& findings);

} // namespace hpcdeck::slurm
