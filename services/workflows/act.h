#pragma once

#include "services/cluster/login.h"
#include "services/slurm/actions/action.h"

namespace hpcdeck::workflows {

// The question that shows the exact command first. Throws where the cluster's actions are turned off.
Question reviewOf(const slurm::Action& action, const Cluster& cluster);
// Runs and journals it. It throws only where nothing was sent, or what became of it is not known.
slurm::Report act(const slurm::Action& action, const Cluster& cluster, slurm::Slurm& slurm, Services& with,
                  Progress& progress);

} // namespace hpcdeck::workflows
