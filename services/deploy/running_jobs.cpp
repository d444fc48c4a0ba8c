#include "services/deploy/running_jobs.h"

#include "services/cluster/login.h"
#include "services/core/text.h"

namespace hpcdeck::deploy {

QStringList warningOfRunningJobs(const Cluster& cluster, const QStringList& nodes, const QString& fate,
                                 const Operation& operation)
{
    constexpr int mostNamed = 20;
    const auto isConcerned = [&](const QString& node) { return nodes.isEmpty() || nodes.contains(node); };
    QStringList jobs;
    try {
        slurm::Slurm slurm = cluster::connectTo(cluster, operation.services, operation.progress);
        const slurm::SharedSnapshot snapshot = slurm.snapshot(operation.progress, {&slurm::queries::jobs()});
        for (const slurm::Job& job : snapshot->jobs) {
            const QStringList own = job.nodeNames();
            if (std::any_of(own.begin(), own.end(), isConcerned)) {
                jobs << job.id + " (" + job.user + ')';
            }
        }
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        return {"Any running jobs " + fate + ". Slurm could not be asked. " + error.summary()};
    }
    if (jobs.isEmpty()) {
        return {};
    }
    const QString rest = jobs.size() > mostNamed ? ", and more." : ".";
    return {counted(jobs.size(), "running job") + ' ' + fate + ": " + jobs.mid(0, mostNamed).join(", ") +
            rest};
}

QStringList warningsOfNewJobSettings(const Operation& operation)
{
    const QString drains = "Where job limits or accounting change, all nodes are drained first, and no job "
                           "starts until that is done.";
    return QStringList(drains) + warningOfRunningJobs(operation.cluster, {}, "will be waited for", operation);
}

} // namespace hpcdeck::deploy
