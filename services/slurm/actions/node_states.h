#pragma once

#include "services/slurm/actions/action.h"

namespace hpcdeck::slurm {

// Nodes, as far as an action can change them.

// Throws for a name that scontrol would take for something else.
QString hostListOf(const QStringList& nodes);
// One argument may hold 128 KiB, and names that do not fold take room.
constexpr qsizetype nodesPerCommand = 2000;
QList<QStringList> updateNodes(const QStringList& nodes, const QString& state, QString reason = {});
// `words` are those of `scontrol reboot` before the nodes.
QList<QStringList> rebootCommands(const QStringList& nodes, const QStringList& words);
// Each is a state and a reason, of which one may be empty, or the words of `scontrol reboot` or
// `cancel_reboot`.
using ServiceSteps = QList<QStringList>;
QList<QStringList> commandsOfSteps(const QMap<ServiceSteps, QStringList>& nodesBySteps);
// For a node that is out of service. It stays so, with its reason.
ServiceSteps stepsOfRebootToStayOut(const Node& node);

bool isToReboot(const Node& node);
// Someone has drained it or set it down, so its reason counts. Slurm 24.11 also keeps that of a resumed one.
bool isTakenOut(const Node& node);
QJsonObject stateOfNode(const Node& node);
States readNodes(Slurm& slurm, const QStringList& names);
QList<QStringList> restoreNodes(QList<Restoration>& restorations, Slurm& slurm);

} // namespace hpcdeck::slurm
