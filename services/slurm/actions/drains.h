#pragma once

#include "services/slurm/slurm.h"

namespace hpcdeck::slurm {

// Whose drain a node has. Slurm keeps one reason for a node, and a write replaces it unseen.

// A drain whose reason ends in this is resumed by the node itself, once it has rebooted.
constexpr auto rebootMark = "reboot by hpcdeck";
constexpr auto rollsReason = "rolling maintenance";

// Without what Slurm appends to it, such as " : reboot issued".
QString reasonAsGiven(const QString& reason);
// It is out of service, and its reason is still that one.
bool isOutFor(const Node& node, const QString& reason);
// Slurm has set it down by itself, for being silent or for rebooting.
bool isDownBySlurm(const Node& node);
// Slurm clears its drain when it is back from the reboot that is ordered.
bool isResumedByReboot(const Node& node);
// It is out for something that ends with a resume: a reboot, or an operation of hpcdeck's.
bool isOutForAWhile(const Node& node);
// Slurm ends the jobs of a node that is drained while it powers up for them.
bool wouldLoseJobsByDrain(const Node& node);

// "bad DIMM; rolling maintenance: its check failed". Either part may be empty.
QString joinRollFailure(const QString& reason, const QString& failure);
// The two parts again.
std::pair<QString, QString> splitRollFailure(const QString& reason);

// Has one row where the nodes resume themselves after a reboot, as those of the hpc module do.
const QueryOf<QString>& selfResumingNodes();

// A condition for `Slurm::attemptIf`: nobody has drained, resumed or rebooted these nodes since the snapshot.
QString stillAsSeen(const QStringList& nodes, const Snapshot& seen);
// For a caller whose condition has failed at each look.
Error nodesKeepChanging();

// For an operation on a cluster that hpcdeck made, through sudo. `reason` ends in "by hpcdeck".
// Drains those that are in service. The others keep their reasons.
void drainInService(Slurm& slurm, const QStringList& nodes, const QString& reason);
// Resumes those that are still out for one of those reasons.
void resumeOwn(Slurm& slurm, const QStringList& nodes, const QStringList& reasons);

} // namespace hpcdeck::slurm
