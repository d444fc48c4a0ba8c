#include "services/slurm/health.h"

#include "services/core/text.h"
#include "services/slurm/cloud_refusal.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/waiting.h"

#include <QRegularExpression>

#include <QSet>
#include <map>

namespace hpcdeck::slurm {
namespace {

constexpr qint64 stuckSeconds = 300;

// "epilog job=7 failed" and "epilog job=9 failed" have one cause.
QString causeOf(const QString& reason)
{
    static const QRegularExpression number(R"(\d+)");
    return QString(reason).replace(number, "#");
}

QString adviceForReason(const QString& reason)
{
    if (const std::optional<CloudRefusal> refusal = cloudRefusalIn(reason)) {
        return refusal->advice;
    }
    static const QList<std::pair<QString, QString>> known{
        {"kill task failed",
         "A process could not be killed, most often as it hangs on a file system. Reboot the nodes."},
        {"prolog",
         "The site's prolog failed. Its output is in the slurmd log. Fix it, then resume the nodes."},
        {"epilog",
         "The site's epilog failed. Its output is in the slurmd log. Fix it, then resume the nodes."},
        {"unexpectedly rebooted",
         "The nodes restarted without Slurm asking. See why in their system log, then resume them."},
        {"resumetimeout", "The nodes did not power up in time. See the ResumeProgram's log and the cloud's "
                          "quota, then resume them."},
    };
    const auto found = std::find_if(known.begin(), known.end(), [&](const auto& pair) {
        return reason.contains(pair.first, Qt::CaseInsensitive);
    });
    return found != known.end() ? found->second : "Once the cause is fixed, resume the nodes.";
}

Finding findingOfHold(const QString& hold)
{
    const QString log =
        "/var/lib/hpc-system/power/logs on the head has the log of each node's last failed start. ";
    if (hold.startsWith("starts are halted")) {
        return {Severity::Critical, {}, hold, log + "Once the cause is fixed, resume one of them.", {},
                "starts-halted"};
    }
    if (hold.startsWith("no ")) {
        return {
            Severity::Warning,
            {},
            hold,
            "Meanwhile, jobs run on another group of their partition if there is one. Resume a node to try "
            "again now. If the problem lasts, add a group with another flavor, or ask the cloud for more.",
            {},
            "no-capacity"};
    }
    if (hold.startsWith("it did not start")) {
        return {Severity::Warning, {}, hold, log + "They return to service by themselves.", {},
                "start-failed"};
    }
    // The budget is a finding of its own.
    return {.message = hold, .advice = "They return to service by themselves.", .kind = "kept-off"};
}

std::optional<Finding> faultOf(const Node& node)
{
    if (!node.isBad() || awaitsPowerDown(node)) {
        return std::nullopt;
    }
    if (const QString hold = powerHoldIn(node.reason);
        !hold.isEmpty() && (node.isAsleep() || !node.has("NOT_RESPONDING"))) {
        return findingOfHold(hold);
    }
    const QString reason = node.reason.isEmpty() ? "no reason given" : node.reason;
    if (node.has("INVALID_REG")) {
        return Finding{Severity::Critical,
                       {},
                       reason + " (invalid registration)",
                       "The nodes report less than slurm.conf says. Compare `slurmd -C` with it, correct "
                       "either, restart slurmd, then resume them.",
                       {},
                       "invalid-registration"};
    }
    const bool silent =
        node.has("NOT_RESPONDING") || node.state == u"UNKNOWN" || node.reason == u"Not responding";
    // A node that the cloud has not started cannot answer.
    if (node.condition == Condition::Down && silent && !cloudRefusalIn(node.reason)) {
        const bool hasOwnReason = !node.reason.isEmpty() && node.reason != u"Not responding";
        return Finding{Severity::Critical,
                       {},
                       hasOwnReason ? node.reason + " (not responding)" : "not responding",
                       "The controller cannot reach slurmd there. Check that the nodes are up, that slurmd "
                       "and munge run, and that "
                       "their clocks agree.",
                       {},
                       "not-responding"};
    }
    if (node.condition == Condition::Down) {
        return Finding{Severity::Critical, {}, reason + " (down)", adviceForReason(reason), {}, "down"};
    }
    return Finding{Severity::Warning, {}, reason + " (drained)", adviceForReason(reason), {}, "drained"};
}

QString evidenceOf(const Node& node)
{
    const QString stamp =
        node.reasonBy.isEmpty() ? QString() : ", set by " + node.reasonBy + " at " + localTime(node.reasonAt);
    const QString silence = node.has("NOT_RESPONDING") ? " and not responding" : "";
    return node.name + " is " + nameOf(node.condition) + silence + stamp + '.';
}

std::optional<Finding> strainOf(const Node& node)
{
    const double load = node.load.value_or(0);
    if (load > node.cpusAllocated * 1.5 + std::max(4.0, node.cpus / 4.0)) {
        return Finding{Severity::Warning,
                       {},
                       "load far above the allocated CPUs",
                       "Look for processes outside any job, jobs that start more threads than they asked "
                       "for, or a hung file system.",
                       QString("%1 has a load of %2 with %3 of %4 CPUs allocated.")
                           .arg(node.name)
                           .arg(load)
                           .arg(node.cpusAllocated)
                           .arg(node.cpus),
                       "high-load"};
    }
    const qint64 memory = node.memoryMb.value_or(0);
    if (node.memoryFreeMb && *node.memoryFreeMb < memory / 50 &&
        node.memoryAllocatedMb.value_or(0) < memory / 2) {
        return Finding{Severity::Warning,
                       {},
                       "memory nearly gone, though little is allocated",
                       "Run `free` there. Page cache is harmless; else look for leftover processes, or files "
                       "in /dev/shm.",
                       node.name + " has " + megabytes(*node.memoryFreeMb) + " free of " + megabytes(memory) +
                           ", with " + megabytes(node.memoryAllocatedMb.value_or(0)) + " allocated.",
                       "low-memory"};
    }
    if (node.load && node.cpusAllocated >= 8 && load < node.cpusAllocated * 0.02) {
        return Finding{Severity::Info,
                       {},
                       "allocated, but almost idle",
                       "See whether the jobs there hang, or ask for more CPUs than they use.",
                       QString("%1 has a load of %2 with %3 CPUs allocated.")
                           .arg(node.name)
                           .arg(load)
                           .arg(node.cpusAllocated),
                       "low-load"};
    }
    return std::nullopt;
}

void findNodeTrouble(const Snapshot& snapshot, bool sharedMachine, QList<Finding>& findings)
{
    std::map<QString, std::pair<Finding, QStringList>> groups;
    for (const Node& node : snapshot.nodes) {
        std::optional<Finding> found = faultOf(node);
        if (!found && !sharedMachine && node.condition <= Condition::Allocated) {
            found = strainOf(node);
        }
        if (found) {
            auto& [first, nodes] =
                groups.try_emplace(found->kind + causeOf(found->message), *found, QStringList())
                    .first->second;
            first.evidence = first.evidence.isEmpty() ? evidenceOf(node) : first.evidence;
            nodes << node.name;
        }
    }
    for (const auto& [cause, group] : groups) {
        findings << aboutNodes(group.first, group.second);
    }
}

void findStuckCompleting(const Snapshot& snapshot, QList<Finding>& findings)
{
    QStringList nodes;
    QString evidence;
    for (const Job& job : snapshot.jobs) {
        if (job.state == u"COMPLETING" && job.end.isValid() &&
            job.end.secsTo(snapshot.clusterTime) > stuckSeconds) {
            nodes << job.nodeNames();
            evidence = "Job " + job.id + " ended " + duration(job.end.secsTo(snapshot.clusterTime)) +
                       " ago, and is still completing.";
        }
    }
    nodes.removeDuplicates();
    if (!nodes.isEmpty()) {
        findings << aboutNodes(
            {Severity::Warning,
             {},
             "stuck completing",
             "A process or the epilog hangs there. End it, or set the nodes down and resume them.",
             evidence,
             "stuck-completing"},
            nodes);
    }
}

QStringList nodesIn(Condition condition, const Snapshot& snapshot)
{
    QStringList names;
    for (const Node& node : snapshot.nodes) {
        if (node.condition == condition) {
            names << node.name;
        }
    }
    return names;
}

// Slurm does not say since when a node powers up, but the job that waits for it has started then.
void findPoweringUp(const Snapshot& snapshot, QList<Finding>& findings)
{
    QStringList starting = nodesIn(Condition::PoweringUp, snapshot);
    QSet<QString> awaited;
    QString evidence;
    for (const Job& job : snapshot.jobs) {
        const qint64 waited = job.state == u"CONFIGURING" ? job.start.secsTo(snapshot.clusterTime) : 0;
        if (waited > stuckSeconds) {
            const QStringList names = job.nodeNames();
            awaited.unite({names.begin(), names.end()});
            evidence = "Job " + job.id + " has waited " + duration(waited) + " for its nodes.";
        }
    }
    QStringList stuck = starting;
    stuck.removeIf([&](const QString& name) { return !awaited.contains(name); });
    starting.removeIf([&](const QString& name) { return awaited.contains(name); });
    if (!stuck.isEmpty()) {
        findings << aboutNodes({.severity = Severity::Warning,
                                .message = "stuck powering up",
                                .advice = "See the ResumeProgram's log and the cloud's quota. At its "
                                          "ResumeTimeout, Slurm sets them down and requeues their jobs.",
                                .evidence = evidence,
                                .kind = "stuck-powering-up"},
                               stuck);
    }
    if (!starting.isEmpty()) {
        findings << aboutNodes({.message = "powering up",
                                .advice = "They run no job until their slurmd has registered.",
                                .kind = "powering-up"},
                               starting);
    }
}

void findPoweringDown(const Snapshot& snapshot, QList<Finding>& findings)
{
    QStringList nodes;
    for (const Node& node : snapshot.nodes) {
        if (awaitsPowerDown(node)) {
            nodes << node.name;
        }
    }
    if (!nodes.isEmpty()) {
        findings << aboutNodes(
            {.message = "to be powered down",
             .advice = "They take no new job, and Slurm powers them down once they are empty.",
             .evidence = evidenceOf(*snapshot.node(nodes.first())),
             .kind = "powering-down"},
            nodes);
    }
}

void findMaintenance(const Snapshot& snapshot, QList<Finding>& findings)
{
    const QStringList nodes = nodesIn(Condition::Maintenance, snapshot);
    if (!nodes.isEmpty()) {
        findings << aboutNodes({.message = "in maintenance",
                                .advice = "They take ordinary jobs again when their reservation ends.",
                                .kind = "maintenance"},
                               nodes);
    }
}

void findPrivateData(const Snapshot& snapshot, QList<Finding>& findings)
{
    for (const Query* query : queries::essential()) {
        const QString denial = snapshot.results.value(query).denial;
        if (denial.isEmpty() && !snapshot.isPartial(*query)) {
            continue;
        }
        const QString sees = denial.isEmpty() ? "sees only its own " : "may not see the ";
        findings << Finding{.subject = query->name,
                            .message = "This account " + sees + query->name,
                            .advice = "Slurm's PrivateData hides them. Attach as an operator to see all.",
                            .evidence = denial,
                            .kind = "private-data"};
    }
}

void findMixedVersions(const Snapshot& snapshot, QList<Finding>& findings)
{
    std::map<QString, QStringList> byVersion;
    for (const Node& node : snapshot.nodes) {
        if (!node.version.isEmpty() && node.condition != Condition::PoweredDown && !node.isAsleep()) {
            byVersion[node.version] << node.name;
        }
    }
    const auto usual = std::max_element(byVersion.begin(), byVersion.end(), [](const auto& a, const auto& b) {
        return a.second.size() < b.second.size();
    });
    for (const auto& [version, nodes] : byVersion) {
        if (version != usual->first) {
            findings << aboutNodes(
                {Severity::Warning,
                 {},
                 "Slurm version " + version + ", where most run " + usual->first,
                 "Finish the upgrade, and restart slurmd there.",
                 counted(usual->second.size(), "node runs ", "nodes run ") + usual->first + '.',
                 "mixed-versions"},
                nodes);
        }
    }
}

void findClosedPartitions(const Snapshot& snapshot, QList<Finding>& findings)
{
    for (const Partition& partition : snapshot.partitions) {
        if (partition.state != u"UP") {
            findings << Finding{Severity::Warning,
                                partition.name,
                                "Partition " + partition.name + " is " + partition.state,
                                "If that is not intended, set the partition to UP again.",
                                counted(partition.nodes, "node") + ", " +
                                    counted(partition.pendingJobs, "pending job") + '.',
                                "partition-not-up"};
        }
    }
}

void findHopelessJobs(const Snapshot& snapshot, QList<Finding>& findings)
{
    std::map<QString, QList<const Job*>> byReason;
    for (const Job& job : snapshot.jobs) {
        if (job.isPending() && whyWaiting(job, snapshot).isHopeless) {
            byReason[job.reason] << &job;
        }
    }
    for (const auto& [reason, jobs] : byReason) {
        QStringList ids;
        qint64 tasks = 0;
        for (const Job* job : jobs) {
            tasks += job->tasks;
            ids << job->id;
        }
        // What a user asks for is no fault of the cluster.
        findings << Finding{Severity::Info,
                            (ids.size() > 20 ? ids.first(20) << "..." : ids).join(','),
                            counted(tasks, "job") + " can never start: " + reason,
                            "Cancel them, or have their owners change what they ask for.",
                            "Job " + ids.first() + ": " + whyWaiting(*jobs.first(), snapshot).text,
                            "never-starts",
                            {},
                            {},
                            reason};
    }
}

} // namespace

bool awaitsPowerDown(const Node& node)
{
    const bool isDrained = node.condition == Condition::Draining || node.condition == Condition::Drained;
    return isDrained && node.has("POWER_DOWN") && !node.has("FAIL");
}

Finding aboutNodes(Finding finding, const QStringList& nodes)
{
    finding.subject = foldHostList(nodes);
    finding.message = counted(nodes.size(), "node") + ": " + finding.message;
    finding.nodes = nodes;
    return finding;
}

void sortByUrgency(QList<Finding>& findings)
{
    std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
        return std::tuple(a.isProblem(), a.severity, a.nodes.size()) >
               std::tuple(b.isProblem(), b.severity, b.nodes.size());
    });
}

QList<Finding> diagnose(const Snapshot& snapshot, bool sharedMachine)
{
    QList<Finding> findings;
    findNodeTrouble(snapshot, sharedMachine, findings);
    findStuckCompleting(snapshot, findings);
    findMixedVersions(snapshot, findings);
    findClosedPartitions(snapshot, findings);
    findHopelessJobs(snapshot, findings);
    findPoweringUp(snapshot, findings);
    findPoweringDown(snapshot, findings);
    findMaintenance(snapshot, findings);
    findPrivateData(snapshot, findings);
    sortByUrgency(findings);
    return findings;
}

} // namespace hpcdeck::slurm
