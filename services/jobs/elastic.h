#pragma once

#include "services/slurm/runs/run.h"
#include "services/slurm/snapshot.h"
#include "services/store/cluster_facts.h"

namespace hpcdeck::jobs {

// Of a job that has its nodes, and has not been launched: "…starting gpu-2, usually 40 s."
QString storyOfStart(const slurm::Run& run, const slurm::Snapshot& snapshot);

// Its share of its nodes' price, for as long as it has run. The share is the largest of its CPUs', memory's
// and GPUs'. Empty unless the head has a price for each of those nodes.
std::optional<double> costOf(const slurm::Run& run, const slurm::Snapshot& snapshot);
// That share for one hour.
std::optional<double>
pricePerHourOf(const slurm::Run& run,
               const std::function<std::optional<store::PricedNode>(const QString&)>& nodeCalled);

} // namespace hpcdeck::jobs
