#pragma once

#include "services/slurm/snapshot.h"

namespace hpcdeck::slurm {

struct Waiting {
    QString text;
    bool isHopeless = false; // It will not start unless someone changes the job or the cluster.
};

// Whether more nodes could end a wait for that reason.
bool isAboutPartitionSize(const QString& reason);
// Why a job is pending, in plain words. Empty for one that is not.
Waiting whyWaiting(const Job& job, const Snapshot& snapshot);

} // namespace hpcdeck::slurm
