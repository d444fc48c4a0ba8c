#pragma once

#include "services/slurm/actions.h"
#include "services/workflows/login.h"

namespace hpcdeck {

// The exact command, with sudo where the cluster is set so. Throws where its actions are turned off.
QStringList commandFor(const Action& action, const Cluster& cluster);
// The question that shows it first.
Question reviewOf(const Action& action, const Cluster& cluster);
// Runs and journals it.
void act(const Action& action, const Cluster& cluster, Slurm& slurm, Services& with, const Progress& progress);

} // namespace hpcdeck
