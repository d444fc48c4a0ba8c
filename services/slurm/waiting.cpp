#include "services/slurm/waiting.h"

#include "services/core/text.h"

#include <QHash>

namespace hpcdeck::slurm {
namespace {

const QHash<QString, Waiting>& plainReasons()
{
    static const QHash<QString, Waiting> reasons{
        {"", {"The scheduler has not looked at it yet."}},
        {"Priority", {"Jobs with a higher priority are ahead of it."}},
        {"Resources", {"It is next in line, and waits for enough nodes to come free."}},
        {"JobHeldUser", {"Its owner has put it on hold. It waits until it is released."}},
        {"JobHeldAdmin", {"An administrator has put it on hold. It waits until one releases it."}},
        {"JobHoldMaxRequeue", {"It was requeued too often, and is held until someone releases it."}},
        {"BeginTime", {"Its earliest start time has not come yet."}},
        {"Licenses", {"It waits for a licence to come free."}},
        {"Reservation", {"Its reservation has not started, or has no room."}},
        {"JobArrayTaskLimit", {"Its array already runs as many tasks at once as it may."}},
        {"PartitionDown", {"Its partition is down."}},
        {"PartitionInactive", {"Its partition is inactive."}},
        {"NodeDown", {"A node that it needs is down."}},
        {"Cleaning", {"It was requeued, and its last run is still being cleaned up."}},
        {"Prolog", {"The controller's prolog is still running for it."}},
        {"SchedDefer", {"The scheduler is set to defer new jobs to its next round."}},
        {"DependencyNeverSatisfied",
         {"A job that it depends on did not end in the way that the dependency requires.", true}},
        {"PartitionConfig", {"It asks for more than its partition has.", true}},
        {"BadConstraints",
         {"No node has the features, or the layout of sockets and cores, that it asks for.", true}},
        {"InvalidAccount", {"Its account does not exist, or is not its owner's.", true}},
        {"InvalidQOS", {"Its QOS does not exist, or is not open to its owner.", true}},
        {"AccountNotAllowed", {"Its partition does not admit its account.", true}},
        {"QOSNotAllowed", {"Its partition does not admit its QOS.", true}},
        {"MaxMemPerLimit", {"It asks for more memory than its partition allows.", true}},
        {"MaxPoweredUpNodes", {"Slurm's limit on the number of powered-up nodes has been reached."}},
        {"ReservationDeleted", {"Its reservation was deleted.", true}},
        {"DeadLine", {"It can no longer finish before its deadline.", true}},
    };
    return reasons;
}

// Slurm has hundreds of these, named by whose limit it is and what it counts.
std::optional<Waiting> accountingLimit(const QString& reason)
{
    const bool ofAccount = reason.startsWith("Assoc");
    if (!ofAccount && !reason.startsWith("QOS") && !reason.startsWith("Max")) {
        return std::nullopt;
    }
    const QString owner = ofAccount ? "its account or user" : "its QOS";
    if (reason.contains("PerJob") || reason.contains("PerNode") || reason.startsWith("QOSMin")) {
        return Waiting{"What it asks for is outside what " + owner + " allows a single job (" + reason + ").",
                       true};
    }
    if ((reason.contains("Minutes") && !reason.contains("Run")) || reason.contains("GrpWall")) {
        return Waiting{"The time budget of " + owner + " is used up (" + reason + ")."};
    }
    return Waiting{"A limit of " + owner + " is reached (" + reason +
                   "). It can start when other jobs under that limit end."};
}

bool fitsSize(const Job& job, const Partition& partition)
{
    const int most = std::min(partition.nodes, partition.maxNodes.value_or(partition.nodes));
    return job.nodes >= partition.minNodes && job.nodes <= most && job.cpus <= partition.cpus;
}

// Slurm keeps such a reason until its scheduler next gets to the job, though the partition has grown since.
std::optional<Waiting> outdatedMisfit(const Job& job, const Snapshot& snapshot)
{
    constexpr qint64 secondsToReconsider = 300;
    for (const QString& name : job.partition.split(',')) {
        const Partition* partition = snapshot.partition(name);
        if (partition == nullptr || !fitsSize(job, *partition)) {
            continue;
        }
        const QDateTime& joined = partition->lastJoined;
        if (joined >= job.submitted && joined.secsTo(snapshot.clusterTime) < secondsToReconsider) {
            return Waiting{"Nodes have joined its partition, and Slurm has not looked at it since."};
        }
        // Slurm also says this while too many of the partition's nodes are out.
        if (job.reason == u"PartitionNodeLimit") {
            return Waiting{"It asks for " + counted(job.nodes, "node") + ", and too few are in service." +
                           (partition->cloudRefusal.isEmpty() ? "" : ' ' + partition->cloudRefusal)};
        }
    }
    return std::nullopt;
}

// The one that a job of that size breaks.
QString sizeRuleOf(const Partition* partition, int nodes)
{
    if (partition != nullptr && nodes < partition->minNodes) {
        return "and its partition takes no job of fewer than " + grouped(partition->minNodes);
    }
    if (partition != nullptr && nodes > partition->nodes) {
        return "and its partition has " + grouped(partition->nodes);
    }
    if (partition != nullptr && nodes > partition->maxNodes.value_or(nodes)) {
        return "and its partition allows a job " + grouped(partition->maxNodes.value_or(nodes));
    }
    return "which its partition does not allow";
}

// After a blank. Empty where no node of the job's partitions is refused.
QString cloudRefusalFor(const Job& job, const Snapshot& snapshot)
{
    for (const QString& name : job.partition.split(',')) {
        const Partition* partition = snapshot.partition(name);
        if (partition != nullptr && !partition->cloudRefusal.isEmpty()) {
            return ' ' + partition->cloudRefusal;
        }
    }
    return {};
}

// For some reasons squeue prints a sentence in place of the word.
QString wordFor(const QString& reason)
{
    if (reason.startsWith("Job's QOS not permitted")) {
        return "QOSNotAllowed";
    }
    if (reason.startsWith("Job's account not permitted")) {
        return "AccountNotAllowed";
    }
    return reason;
}

} // namespace

bool isAboutPartitionSize(const QString& reason)
{
    return reason == u"PartitionConfig" || reason == u"PartitionNodeLimit" || reason == u"BadConstraints";
}

Waiting whyWaiting(const Job& job, const Snapshot& snapshot)
{
    if (!job.isPending()) {
        return {};
    }
    const Partition* partition = snapshot.partition(job.partition);
    if (job.reason == u"Dependency") {
        return {"It waits for other jobs: " + job.dependency + '.'};
    }
    if (job.reason == u"PartitionTimeLimit") {
        return {"It asks for " + job.timeLimit + ", and its partition allows " +
                    (partition != nullptr ? partition->maxTime : "less") + '.',
                true};
    }
    if (const auto outdated =
            isAboutPartitionSize(job.reason) ? outdatedMisfit(job, snapshot) : std::nullopt) {
        return *outdated;
    }
    if (job.reason == u"PartitionNodeLimit") {
        return {"It asks for " + counted(job.nodes, "node") + ", " + sizeRuleOf(partition, job.nodes) + '.',
                true};
    }
    if (job.reason.startsWith("ReqNodeNotAvail") || job.reason.startsWith("Nodes required for job")) {
        return {job.reason.contains("maintenance")
                    ? "It would not end before a maintenance reservation starts."
                    : "Nodes that it needs are down, drained or reserved." + cloudRefusalFor(job, snapshot)};
    }
    if (job.reason.contains("requeued held") || job.reason.contains("requeued in held")) {
        return {"It was requeued on hold, and waits until someone releases it."};
    }
    Waiting waiting = plainReasons().value(wordFor(job.reason));
    if (waiting.text.isEmpty()) {
        waiting = accountingLimit(job.reason).value_or(Waiting{"Slurm says: " + job.reason + '.'});
    }
    if (QStringList{"Resources", "NodeDown", "Priority", ""}.contains(job.reason)) {
        waiting.text += cloudRefusalFor(job, snapshot);
    }
    if (job.start.isValid() && job.start > snapshot.clusterTime && !waiting.isHopeless) {
        waiting.text +=
            " Slurm expects it to start in " + duration(snapshot.clusterTime.secsTo(job.start)) + '.';
    }
    return waiting;
}

} // namespace hpcdeck::slurm
