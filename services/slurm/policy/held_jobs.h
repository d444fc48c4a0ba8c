#pragma once

#include "services/slurm/policy/edits.h"

namespace hpcdeck::slurm {

// The queue, with the association and the QOS of each job.
struct PolicyJob {
    const Job* job = nullptr;
    QString association;
    QString qos;
};
// The running jobs first, and then the waiting ones by their priority.
QList<PolicyJob> policyJobsIn(const Snapshot& snapshot, const Policy& policy);
// "7 (ada), 9 (bob)".
QString briefJobList(const QList<PolicyJob>& jobs);

// Adds to the action which running and waiting jobs the edit's limits would hold.
void describeHeldJobs(Action& action, const Restoration& edit, bool isOfQos, const Policy& policy,
                      const Snapshot& now);

} // namespace hpcdeck::slurm
