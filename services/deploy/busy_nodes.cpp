#include "services/deploy/busy_nodes.h"

#include "services/cluster/kind.h"
#include "services/cluster/through_head.h"
#include "services/core/text.h"
#include "services/deploy/readiness.h"
#include "services/slurm/actions/drains.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::deploy {
namespace {

constexpr std::chrono::seconds longestSilence(120);
constexpr std::chrono::seconds longestEnding(90);

bool endsJobs(const QString& way)
{
    return way == "requeue" || way == "kill";
}

// Empty where nobody has chosen, as with --yes.
QString askForWay(const QStringList& nodes, const slurm::Snapshot& now, Progress& progress)
{
    static const QHash<QString, QString> ways{{"w", "wait"}, {"r", "requeue"}, {"k", "kill"}};
    const slurm::Impact impact = slurm::impactOf({.nodes = nodes}, now);
    const QString jobs = counted(impact.jobs.size(), "job");
    return ways.value(progress.choose(
        {.kind = Question::Kind::Choice,
         .title = "What about the " + jobs + " on " + slurm::briefHostList(nodes) + '?',
         .detail =
             impact.sentences.value(0) +
             "\nA job that is requeued starts again from its beginning, and one that forbids that is killed.",
         .choices = {{"w", "Drain and wait"}, {"r", "Requeue " + jobs, true}, {"k", "Kill " + jobs, true}}}));
}

// Jobs go on while the controller is down. A node that does not answer either is taken for dead.
bool hasJobProcesses(const QStringList& nodes, const Cluster& cluster, const Operation& operation)
{
    cluster::ThroughHead through(cluster, operation.services, operation.progress);
    const auto isBusy = [&](const QString& node) {
        try {
            return through.run(node, "pgrep -x slurmstepd -a | grep -v infinity").ok();
        } catch (const Error&) {
            return false;
        }
    };
    return through.map(nodes, isBusy).contains(true);
}

bool consumerSeesJobs(Cluster cluster, const Operation& operation)
{
    cluster.adminRef.clear();
    const QStringList& nodes = cluster.deployment.spec.computeNodes();
    try {
        const slurm::SharedSnapshot now = AdminsSlurm(cluster, operation.services, operation.progress).look();
        return !slurm::jobsOn(nodes, *now).isEmpty();
    } catch (const Error&) {
        operation.progress.throwIfCancelled();
        return false;
    }
}

// `failure` is why Slurm could not be asked.
bool mayHaveJobs(const QStringList& nodes, const QString& reason, const Error& failure,
                 const Cluster& cluster, const Operation& operation)
{
    if (failure.topic() == Error::Topic::Controller) {
        return !cluster::can(cluster, cluster::Ability::LogInAsAdmin) ||
               hasJobProcesses(nodes, cluster, operation);
    }
    // A home whose keys are out of date must still be able to stop the bill.
    const bool isLockedOut = failure.isFinal() && failure.topic() != Error::Topic::Permission;
    return !isLockedOut || reason != reasonOfStop || consumerSeesJobs(cluster, operation);
}

void requireLeaveToKill(const QStringList& nodes, const Error& failure, Progress& progress)
{
    const QString problem = "Jobs may be running on " + slurm::briefHostList(nodes) + ", and Slurm cannot be";
    const QString choice = progress.choose({.kind = Question::Kind::Choice,
                                            .title = problem + " asked to drain them",
                                            .detail = failure.cause(),
                                            .choices = {{"k", "Kill any jobs", true}}});
    if (choice.isEmpty()) {
        throw Error(problem + " asked to drain them.", failure.cause(),
                    "Nothing has changed. Try again once it answers, or add --busy-nodes kill.");
    }
}

void endJobsOn(const QStringList& nodes, const QString& way, AdminsSlurm& admin, Progress& progress)
{
    const slurm::SharedSnapshot now = admin.look();
    QStringList ids;
    for (const slurm::Job* job : slurm::jobsOn(nodes, *now)) {
        ids << job->id;
    }
    if (way == "kill") {
        admin.slurm().attempt(QStringList{"sudo", "-n", "scancel"} + ids);
    } else if (admin.slurm().attempt({"sudo", "-n", "scontrol", "requeue", ids.join(',')})) {
        // Those that forbid it end with their node.
        return;
    }
    const QDeadlineTimer deadline(longestEnding);
    while (!slurm::jobsOn(nodes, *admin.look()).isEmpty() && !deadline.hasExpired()) {
        progress.pause(std::chrono::milliseconds(500));
    }
}

// Each look drains again, as a node may have come back or been resumed meanwhile.
void awaitJobsOn(const QStringList& nodes, const QString& reason, std::optional<std::chrono::seconds> limit,
                 AdminsSlurm& admin, Progress& progress)
{
    const QDeadlineTimer deadline = limit ? QDeadlineTimer(*limit) : QDeadlineTimer(QDeadlineTimer::Forever);
    QDeadlineTimer silence(longestSilence);
    for (qsizetype reported = 0;; progress.pause(std::chrono::seconds(2))) {
        slurm::SharedSnapshot now;
        try {
            now = drainNodes(nodes, reason, admin);
        } catch (const Error& error) {
            if (error.isFinal() || silence.hasExpired()) {
                throw;
            }
            continue;
        }
        silence.setRemainingTime(longestSilence);
        const QList<const slurm::Job*> left = slurm::jobsOn(nodes, *now);
        if (left.isEmpty()) {
            return;
        }
        if (limit && deadline.hasExpired()) {
            throw Error("After " + duration(limit->count()) + ", " +
                            counted(left.size(), "job is", "jobs are") +
                            " still running: " + slurm::briefJobList(left) + '.',
                        "The nodes take jobs again, and nothing has changed.",
                        "Add --busy-nodes wait to wait for as long as it takes, or requeue or kill.");
        }
        if (std::exchange(reported, left.size()) != left.size()) {
            progress.step("Waiting for " + counted(left.size(), "job") +
                          " to end: " + slurm::briefJobList(left));
        }
    }
}

} // namespace

void endOurDrainsOrWarn(const QStringList& nodes, const Cluster& cluster, const Operation& operation)
{
    try {
        Progress toItsEnd;
        AdminsSlurm admin(cluster, operation.services, toItsEnd);
        endOurDrains(nodes, admin);
    } catch (const Error& error) {
        const QString command =
            cluster::kindOf(cluster).answersForNodes()
                ? "recover " + cluster.name
                : "node resume " + cluster.name + ' ' + shellQuote(slurm::foldHostList(nodes));
        operation.progress.warn(slurm::briefHostList(nodes) + " may still be drained. `hpcdeck " + command +
                                "` resumes them. " + error.cause());
    }
}

void requireWayWithBusyNodes(const QString& way)
{
    if (!QStringList{"", "wait", "requeue", "kill"}.contains(way)) {
        throw Error::input('"' + way.left(40) + "\" is not a way to deal with busy nodes.", {},
                           "Choose wait, requeue or kill.");
    }
}

QString fateOfJobs(const QString& way)
{
    static const QHash<QString, QString> fates{
        {"wait", "will be waited for"}, {"requeue", "will be requeued"}, {"kill", "will be killed"}};
    return fates.value(way, "will be waited for, unless you choose otherwise");
}

void emptyNodes(QStringList nodes, const QString& reason, QString way, const Cluster& cluster,
                const Operation& operation)
{
    Progress& progress = operation.progress;
    const QStringList stopped = local::LocalNodes(cluster).stoppedNodes();
    nodes.removeIf([&](const QString& node) { return stopped.contains(node); });
    if (nodes.isEmpty()) {
        return;
    }
    AdminsSlurm admin(cluster, operation.services, progress);
    slurm::SharedSnapshot now;
    try {
        now = admin.look();
    } catch (const Error& error) {
        progress.throwIfCancelled();
        // A stop has drained the nodes, and only the end of a start resumes them.
        const bool isDrained = cluster.pending.isAnyOf({Work::Stop, Work::Start});
        if (!endsJobs(way) && !isDrained && mayHaveJobs(nodes, reason, error, cluster, operation)) {
            requireLeaveToKill(nodes, error, progress);
        }
        return;
    }
    if (way.isEmpty() && !slurm::jobsOn(nodes, *now).isEmpty()) {
        way = askForWay(nodes, *now, progress);
    }

    try {
        if (way.isEmpty()) {
            const std::chrono::seconds limit(
                operation.services.store.setting("busy_timeout").toInteger(3600));
            awaitJobsOn(nodes, reason, limit, admin, progress);
        } else if (way == "wait") {
            awaitJobsOn(nodes, reason, std::nullopt, admin, progress);
        } else if (!slurm::jobsOn(nodes, *drainNodes(nodes, reason, admin)).isEmpty()) {
            endJobsOn(nodes, way, admin, progress);
        }
    } catch (const Error&) {
        endOurDrainsOrWarn(nodes, cluster, operation);
        throw;
    }
}

slurm::SharedSnapshot drainNodes(const QStringList& nodes, const QString& reason, AdminsSlurm& admin)
{
    slurm::SharedSnapshot now = admin.look();
    QStringList inService = knownOf(nodes, *now);
    inService.removeIf([&](const QString& node) { return slurm::isTakenOut(*now->node(node)); });
    if (inService.isEmpty()) {
        return now;
    }
    slurm::drainInService(admin.slurm(), inService, reason);
    return admin.look();
}

QStringList nodesWithOurDrain(QStringList nodes, const slurm::Snapshot& snapshot)
{
    nodes.removeIf([&](const QString& name) {
        const slurm::Node* node = snapshot.node(name);
        return node == nullptr || !node->has("DRAIN") ||
               (!slurm::isOutFor(*node, reasonOfRemoval) && !slurm::isOutFor(*node, reasonOfStop));
    });
    return nodes;
}

void endOurDrains(const QStringList& nodes, AdminsSlurm& admin)
{
    const QStringList drained = nodesWithOurDrain(nodes, *admin.look());
    slurm::resumeOwn(admin.slurm(), drained, {reasonOfRemoval, reasonOfStop});
    // Slurm takes a node that it resumes for silent until it has asked it, which would look like an outage.
    const QDeadlineTimer deadline(std::chrono::seconds(10));
    while (!unregisteredNodes(drained, *admin.look()).isEmpty() && !deadline.hasExpired()) {
        Progress().pause(std::chrono::milliseconds(200));
    }
}

} // namespace hpcdeck::deploy
