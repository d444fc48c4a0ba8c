#pragma once

#include "services/slurm/actions/action.h"

namespace hpcdeck::slurm {

// Asking Slurm's power saving to switch nodes.

// Has one row where the head runs hpc-power: the nodes that it keeps on.
const QueryOf<QStringList>& nodesKeptOn();

Action powerUpNodes(const QStringList& nodes, const ActionValues& values, const Snapshot& now);
Action powerDownNodes(const QStringList& nodes, const ActionValues& values, const Snapshot& now);

} // namespace hpcdeck::slurm
