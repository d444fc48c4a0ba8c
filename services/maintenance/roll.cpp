#include "services/maintenance/roll.h"

#include "services/cluster/kind.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/maintenance/roller.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/config.h"
#include "services/workflows/act.h"
#include "services/workflows/shell.h"

namespace hpcdeck::maintenance {
namespace {

Lock claimRoll(const QString& cluster)
{
    std::optional<Lock> lock = Lock::tryTake(store::rollLockOf(cluster));
    if (!lock) {
        throw Error("A rolling maintenance is under way on " + cluster + '.', {},
                    "`hpcdeck roll " + cluster + " --pause` pauses it.");
    }
    QFile::remove(pauseFileOf(cluster));
    return std::move(*lock);
}

Cluster clusterWithRoll(const QString& name, Services& services)
{
    Cluster cluster = services.store.cluster(name);
    if (!cluster.roll) {
        throw Error::input(name + " has no rolling maintenance that is unfinished.", {},
                           "Name the nodes to start one.");
    }
    return cluster;
}

QString stepsOf(const store::Roll& roll)
{
    QStringList steps{"drained", "awaited until it is empty"};
    if (!roll.command.isEmpty()) {
        steps << "given the command";
    }
    if (roll.reboot) {
        steps << "rebooted";
    }
    const bool isByJob = roll.check.isEmpty() || !roll.hasLogin;
    steps << (isByJob ? "checked by a job inside a reservation" : "checked by your command");
    return QString("%1 at a time, idle ones first, each node is %2, and resumed. It stops after %3, and a "
                   "node that fails stays drained.")
        .arg(roll.batch)
        .arg(steps.join(", "), counted(roll.maxFailures, "failure"));
}

// It also finds out whether there is a login on the nodes.
RollPlan planWith(const Cluster& cluster, store::Roll& roll, NodeShells& shells, Progress& progress)
{
    workflows::requireActions(cluster);
    const QStringList nodes = nodesIn(roll.waiting);
    const slurm::SharedSnapshot now = shells.slurm().snapshot(
        progress, slurm::queriesForImpact(slurm::nodeActions()) << &slurm::queries::config());
    QStringList unknown = nodes;
    unknown.removeIf([&](const QString& node) { return now->node(node) != nullptr; });
    if (!unknown.isEmpty()) {
        throw Error::input("Slurm does not have " + slurm::briefHostList(unknown) + '.', {},
                           "`hpcdeck nodes " + cluster.name + "` shows those that it has.");
    }
    const bool slurmReboots =
        !slurm::queries::valueOf("RebootProgram", now->rows(slurm::queries::config())).isEmpty();
    const bool needsLogin = !roll.command.isEmpty() || (roll.reboot && !slurmReboots);
    const QStringList sleeping = sleepingOf(nodes, cluster, *now);
    // An elastic node takes the admin's key once it is up.
    roll.hasLogin = !sleeping.isEmpty();
    if (!roll.hasLogin && (needsLogin || !roll.check.isEmpty())) {
        QStringList tried = nodes;
        std::stable_partition(tried.begin(), tried.end(),
                              [&](const QString& node) { return now->node(node)->isRegistered(); });
        const QList<NodeAnswer> answers = shells.run(tried.mid(0, 3), "true", {});
        roll.hasLogin = std::any_of(answers.begin(), answers.end(), std::mem_fn(&NodeAnswer::ok));
        if (needsLogin && !roll.hasLogin) {
            throw Error(roll.command.isEmpty()
                            ? "Slurm has no RebootProgram, and there is no login on the nodes."
                            : "Running a command needs a login on the nodes, and hpcdeck has none.",
                        answers.first().text(),
                        "Without a login, a roll can only reboot through Slurm and run a test job.");
        }
    }
    RollPlan plan{.impact = slurm::impactOf({.nodes = nodes}, *now)};
    plan.review = {.title = "Roll through " + counted(nodes.size(), "node") + " of " + cluster.name + '?',
                   .detail = stepsOf(roll) +
                             " No job is ended, and a node that someone else drains stays drained.\n" +
                             plan.impact.sentences.value(0),
                   .command = roll.command};
    if (roll.wakes && !sleeping.isEmpty()) {
        offerToWake(sleeping, plan.review);
    }
    return plan;
}

QList<RolledNode> resultsOf(const store::Roll& roll)
{
    QList<RolledNode> results;
    for (const QString& node : slurm::hostsIn(roll.done)) {
        results << RolledNode{node, "done", roll.leftOut[node].toString()};
    }
    for (const auto& [causes, result] : {std::pair{roll.failed, "failed"}, {roll.skipped, "skipped"}}) {
        for (const QString& node : causes.keys()) {
            results << RolledNode{node, result, causes[node].toString()};
        }
    }
    for (const QString& node : slurm::hostsIn(roll.waiting)) {
        results << RolledNode{node, "waiting"};
    }
    std::sort(results.begin(), results.end(),
              [](const RolledNode& a, const RolledNode& b) { return compareNaturally(a.node, b.node) < 0; });
    return results;
}

QList<RolledNode> carryOut(const Cluster& cluster, const QString& detail, NodeShells& shells,
                           Services& services, Progress& progress)
{
    QList<RolledNode> results;
    try {
        services.journal.act({.cluster = cluster.name, .operation = "roll", .detail = detail}, [&] {
            results = resultsOf(Roller(cluster, shells, services, progress).run());
            outcomeOf(results, cluster.name);
        });
    } catch (const Error&) {
        // That failure is the results' to tell.
        if (results.isEmpty()) {
            throw;
        }
    }
    return results;
}

} // namespace

RollPlan planRoll(const QString& cluster, const store::Roll& roll, Services& services, Progress& progress)
{
    const Cluster stored = services.store.cluster(cluster);
    NodeShells shells(stored, services, progress);
    store::Roll tried = roll;
    return planWith(stored, tried, shells, progress);
}

QList<RolledNode> startRoll(const QString& cluster, const store::Roll& roll, Services& services,
                            Progress& progress)
{
    services.store.cluster(cluster);
    const Lock lock = claimRoll(cluster);
    Cluster stored = services.store.cluster(cluster);
    if (!stored.roll.working.isEmpty()) {
        throw Error(cluster + " has a rolling maintenance that was cut short, with " +
                        slurm::briefHostList(stored.roll.working.keys()) + " out of service.",
                    {}, "Run `hpcdeck roll " + cluster + " --resume`, or give it up with --abort.");
    }
    const QString forgotten = std::exchange(stored.roll, roll).waiting;
    NodeShells shells(stored, services, progress);
    Question review = planWith(stored, stored.roll, shells, progress).review;
    if (!forgotten.isEmpty()) {
        review.warnings << "It takes the place of one that has stopped, and had " + forgotten.left(200) +
                               " to go.";
    }
    stored.roll.wakes &= progress.choose(review) != leaveAsleep;
    services.store.update(cluster, [&](Cluster& record) { record.roll = stored.roll; });
    QStringList detail{roll.waiting.left(200),
                       roll.command.isEmpty() ? QString() : workflows::journalNameOf(roll.command),
                       roll.reboot ? "reboot" : ""};
    detail.removeAll(QString());
    return carryOut(stored, detail.join(", "), shells, services, progress);
}

QList<RolledNode> resumeRoll(const QString& cluster, Services& services, Progress& progress)
{
    clusterWithRoll(cluster, services);
    const Lock lock = claimRoll(cluster);
    const Cluster stored = clusterWithRoll(cluster, services);
    workflows::requireActions(stored);
    NodeShells shells(stored, services, progress);
    return carryOut(stored, "resumed", shells, services, progress);
}

void pauseRoll(const QString& cluster, Services& services)
{
    if (cluster::can(clusterWithRoll(cluster, services), cluster::Ability::PauseRoll)) {
        writeFile(pauseFileOf(cluster), {});
    }
}

void abortRoll(const QString& cluster, Services& services, Progress& progress)
{
    clusterWithRoll(cluster, services);
    const Lock lock = claimRoll(cluster);
    const Cluster stored = clusterWithRoll(cluster, services);
    progress.require({.title = "Give up the rolling maintenance of " + cluster + '?',
                      .detail = "Nodes that the roll has not reached are not changed. A node that it has "
                                "started on stays drained.",
                      .verb = "Give it up"});
    NodeShells shells(stored, services, progress);
    services.journal.act({.cluster = cluster, .operation = "roll", .detail = "given up"},
                         [&] { Roller(stored, shells, services, progress).giveUp(); });
}

QString outcomeOf(const QList<RolledNode>& nodes, const QString& cluster)
{
    QMap<QString, QStringList> byResult;
    QStringList causes;
    QStringList remarks;
    for (const RolledNode& one : nodes) {
        byResult[one.result] << one.node;
        if (one.result == "failed" && causes.size() < 10) {
            causes << one.node + ": " + one.cause + '.';
        } else if (one.result == "done" && !one.cause.isEmpty()) {
            remarks << ' ' + one.node + ": " + one.cause + '.';
        }
    }
    QString text =
        counted(byResult["done"].size(), "node is", "nodes are") + " done." + remarks.mid(0, 10).join("");
    text += remarks.size() > 10 ? " So do " + grouped(remarks.size() - 10) + " more." : QString();
    for (const auto& [result, label] : {std::pair{"skipped", " Skipped: "}, {"waiting", " Still to go: "}}) {
        text += byResult[result].isEmpty() ? QString() : label + slurm::briefHostList(byResult[result]) + '.';
    }
    const QString resume = byResult["waiting"].isEmpty()
                               ? QString()
                               : " `hpcdeck roll " + cluster + " --resume` goes on with the rest.";
    if (!causes.isEmpty()) {
        throw Error(
            counted(byResult["failed"].size(), "node has failed, and stays", "nodes have failed, and stay") +
                " drained. " + text,
            causes.join('\n'), "Resume a node once it is fixed." + resume);
    }
    return text + resume;
}

} // namespace hpcdeck::maintenance
