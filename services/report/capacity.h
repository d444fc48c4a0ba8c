#pragma once

#include "services/store/cluster_facts.h"
#include "services/store/ended_jobs.h"

namespace hpcdeck::report {

// What a cluster offered, and cost, in a period.
struct Capacity {
    double cpuSeconds = 0; // While it was stopped it had none.
    double gpuSeconds = 0;
    double downCpuSeconds = 0;
    double cost = 0;
};

Capacity capacityOf(const store::ClusterFacts& facts, const store::Span& period);

} // namespace hpcdeck::report
