#pragma once

#include "services/slurm/snapshot.h"

namespace hpcdeck {

struct Waiting {
    QString text;
    bool isHopeless = false; // It will not start unless someone changes the job or the cluster.
};

// Why a job is pending, in plain words. Empty for one that is not.
Waiting whyWaiting(const Job& job, const Snapshot& snapshot);

} // namespace hpcdeck
