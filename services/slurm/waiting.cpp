#include "services/slurm/waiting.h"

#include "services/core/text.h"

#include <QHash>

namespace hpcdeck {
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
        {"DependencyNeverSatisfied", {"A job that it depends on has ended the wrong way.", true}},
        {"PartitionConfig", {"It asks for more than its partition has.", true}},
        {"BadConstraints", {"No node has the features or the shape that it asks for.", true}},
        {"InvalidAccount", {"Its account does not exist, or is not its owner's.", true}},
        {"InvalidQOS", {"Its QOS does not exist, or is not open to its owner.", true}},
        {"AccountNotAllowed", {"Its partition does not admit its account.", true}},
        {"QOSNotAllowed", {"Its partition does not admit its QOS.", true}},
        {"ReservationDeleted", {"Its reservation was deleted.", true}},
        {"DeadLine", {"It can no longer finish before its deadline.", true}},
    };
    return reasons;
}

// Slurm has hundreds of these, named by whose limit it is and what it counts.
std::optional<Waiting> accountingLimit(const QString& reason)
{
    const QString owner = reason.startsWith("Assoc")                             ? "its account or user"
                          : reason.startsWith("QOS") || reason.startsWith("Max") ? "its QOS"
                                                                                 : "";
    if (owner.isEmpty()) {
        return std::nullopt;
    }
    if (reason.contains("PerJob") || reason.contains("PerNode") || reason.startsWith("QOSMin")) {
        return Waiting{"What it asks for is outside what " + owner + " allows a single job (" + reason + ").", true};
    }
    if (reason.contains("Minutes") && !reason.contains("Run")) {
        return Waiting{"The time budget of " + owner + " is used up (" + reason + ")."};
    }
    return Waiting{"A limit of " + owner + " is reached (" + reason + "). It can start when other jobs under that limit end."};
}

} // namespace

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
        return {"It asks for " + job.timeLimit + ", and its partition allows " + (partition != nullptr ? partition->maxTime : "less") + '.',
                true};
    }
    if (job.reason == u"PartitionNodeLimit") {
        // Slurm also says this while too many of the partition's nodes are out.
        const bool isTemporary =
            partition != nullptr && partition->badNodes > 0 && job.nodes <= partition->maxNodes.value_or(partition->nodes);
        return {"It asks for " + counted(job.nodes, "node") +
                    (isTemporary ? ", and too few are in service." : ", which its partition does not allow."),
                !isTemporary};
    }
    if (job.reason.startsWith("ReqNodeNotAvail") || job.reason.startsWith("Nodes required for job")) {
        return {job.reason.contains("maintenance") ? "It would not end before a maintenance reservation starts."
                                                   : "Nodes that it needs are down, drained or reserved."};
    }
    if (job.reason.contains("requeued held") || job.reason.contains("requeued in held")) {
        return {"It was requeued on hold, and waits until someone releases it."};
    }
    Waiting waiting = plainReasons().value(job.reason, accountingLimit(job.reason).value_or(Waiting{"Slurm says: " + job.reason + '.'}));
    if (job.start.isValid() && job.start > snapshot.clusterTime && !waiting.isHopeless) {
        waiting.text += " Slurm expects it to start in " + duration(snapshot.clusterTime.secsTo(job.start)) + '.';
    }
    return waiting;
}

} // namespace hpcdeck
