#include "services/jobs/seen_jobs.h"

#include "services/slurm/values.h"

namespace hpcdeck::jobs {
namespace {

slurm::Run seenRun(const slurm::Job& job, const QString& state, const QDateTime& end)
{
    return {.id = job.id,
            .name = job.name,
            .user = job.user,
            .account = job.account,
            .partition = job.partition,
            .state = state,
            .nodeList = job.nodeList,
            .nodes = job.nodes,
            .cpus = job.cpus,
            .gpus = job.gpus,
            .memoryMb = job.memoryMb.value_or(0),
            .submitted = job.submitted.toSecsSinceEpoch(),
            .start = job.start.toSecsSinceEpoch(),
            .end = end.toSecsSinceEpoch(),
            .elapsed = job.start.secsTo(end),
            .limit = slurm::secondsIn(job.timeLimit).value_or(0),
            .wasOnlySeen = true};
}

// The nodes may have been read a moment before the jobs, when a lost one was not yet down.
bool hasLostANode(const slurm::Job& job, const slurm::Snapshot& snapshot)
{
    const QStringList names = job.nodeNames();
    return std::any_of(names.begin(), names.end(), [&](const QString& name) {
        const slurm::Node* node = snapshot.node(name);
        return node != nullptr && (node->state == u"DOWN" || node->has("NOT_RESPONDING"));
    });
}

} // namespace

QList<slurm::Run> SeenJobs::endedIn(const slurm::Snapshot& snapshot)
{
    QList<slurm::Run> ended;
    QHash<QString, slurm::Job> before = std::exchange(m_running, {});
    for (const slurm::Job& job : snapshot.jobs) {
        // One that is suspended, or completes, has yet to show how it ends.
        if (before.contains(job.id)) {
            const slurm::Job was = before.take(job.id);
            if (job.isPending() || job.submitted != was.submitted) {
                ended << seenRun(was, hasLostANode(was, snapshot) ? "NODE_FAIL" : "REQUEUED",
                                 snapshot.clusterTime);
            } else {
                m_running[job.id] = was;
            }
        }
        if (job.state == u"RUNNING" && job.start.isValid() && job.submitted.isValid()) {
            m_running[job.id] = job;
        }
    }
    for (const slurm::Job& gone : std::as_const(before)) {
        ended << seenRun(gone, "ENDED", snapshot.clusterTime);
    }
    return ended;
}

} // namespace hpcdeck::jobs
