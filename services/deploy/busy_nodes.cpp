#include "services/deploy/busy_nodes.h"

#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/essential.h"

namespace hpcdeck::deploy {
namespace {

constexpr auto reasonOfRemoval = "being removed by hpcdeck";

// Slurm, as the admin of a cluster that hpcdeck has made.
class AdminsSlurm {
public:
    AdminsSlurm(const Cluster& cluster, const Operation& operation)
        : slurm(cluster::connectTo(cluster, operation.with, operation.progress))
    {
    }

    void perform(const QList<QStringList>& commands)
    {
        for (const QStringList& words : commands) {
            slurm.perform(QStringList{"sudo", "-n"} + words);
        }
    }
    slurm::SharedSnapshot look(Progress& progress) { return slurm.snapshot(progress); }

    slurm::Slurm slurm;
};

QStringList knownOf(QStringList nodes, const slurm::Snapshot& snapshot)
{
    nodes.removeIf([&](const QString& node) { return snapshot.node(node) == nullptr; });
    return nodes;
}

QStringList idsOfJobsOn(const QStringList& nodes, const slurm::Snapshot& snapshot)
{
    QStringList ids;
    for (const slurm::Job* job : slurm::jobsOn(nodes, snapshot)) {
        ids << job->id;
    }
    return ids;
}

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
         .choices = {{"w", "Drain and wait"}, {"r", "Requeue " + jobs}, {"k", "Kill " + jobs}}}));
}

// Slurm does not delete a node that is in one.
slurm::States leaveReservations(const QStringList& nodes, const slurm::Snapshot& now, AdminsSlurm& admin,
                                Progress& progress)
{
    QStringList concerned;
    QList<QStringList> commands;
    for (const slurm::Reservation& reservation : now.reservations) {
        QStringList remaining = slurm::hostsIn(reservation.nodeList);
        if (remaining.removeIf([&](const QString& node) { return nodes.contains(node); }) == 0) {
            continue;
        }
        concerned << reservation.name;
        if (remaining.isEmpty()) {
            progress.warn("The reservation " + reservation.name + " has no other node, and is deleted.");
            commands << QStringList{"scontrol", "delete", "ReservationName=" + reservation.name};
        } else {
            commands << QStringList{"scontrol", "update", "ReservationName=" + reservation.name,
                                    "Nodes=" + slurm::foldHostList(remaining)};
        }
    }
    slurm::States states = slurm::reservationActions().read(admin.slurm, concerned);
    for (const QStringList& command : std::as_const(commands)) {
        try {
            admin.perform({command});
        } catch (const Error& error) {
            progress.warn("A reservation keeps a node that is going. " + error.cause());
        }
    }
    return states;
}

} // namespace

void requireWayWithBusyNodes(const QString& way)
{
    if (!QStringList{"", "wait", "requeue", "kill"}.contains(way)) {
        throw Error::input('"' + way.left(40) + "\" is no way to deal with busy nodes.", {},
                           "Choose wait, requeue or kill.");
    }
}

void emptyNodes(const QStringList& nodes, QString way, const Operation& operation, const Cluster& before)
{
    Progress& progress = operation.progress;
    std::optional<AdminsSlurm> admin;
    slurm::SharedSnapshot now;
    try {
        now = nodes.isEmpty() ? nullptr : admin.emplace(before, operation).look(progress);
    } catch (const Error&) {
        // The review has said that Slurm cannot be asked.
        progress.throwIfCancelled();
    }
    if (!admin || !now || (way.isEmpty() && idsOfJobsOn(nodes, *now).isEmpty())) {
        return;
    }
    way = way.isEmpty() ? askForWay(nodes, *now, progress) : way;
    if (way.isEmpty()) {
        return;
    }

    QStringList inService = knownOf(nodes, *now);
    inService.removeIf([&](const QString& node) { return slurm::isTakenOut(*now->node(node)); });
    admin->perform(slurm::updateNodes(inService, "DRAIN", reasonOfRemoval));
    const QStringList jobs = idsOfJobsOn(nodes, *admin->look(progress));
    if (way == "requeue" && !jobs.isEmpty()) {
        // It refuses those that forbid it, which end with their node.
        admin->slurm.attempt({"sudo", "-n", "scontrol", "requeue", jobs.join(',')});
    } else if (way == "kill" && !jobs.isEmpty()) {
        admin->slurm.attempt(QStringList{"sudo", "-n", "scancel"} + jobs);
    }
    try {
        for (qsizetype reported = 0; way == "wait"; progress.pause(std::chrono::seconds(2))) {
            now = admin->look(progress);
            const QList<const slurm::Job*> left = slurm::jobsOn(nodes, *now);
            if (left.isEmpty()) {
                return;
            }
            if (std::exchange(reported, left.size()) != left.size()) {
                progress.step("Waiting for " + counted(left.size(), "job") +
                              " to end: " + slurm::briefJobList(left));
            }
        }
    } catch (const Error&) {
        admin->perform(slurm::updateNodes(inService, "RESUME"));
        throw;
    }
}

slurm::States retireNodes(QStringList nodes, const Operation& operation, const Cluster& before)
{
    Progress& progress = operation.progress;
    slurm::States reservations;
    if (nodes.isEmpty()) {
        return reservations;
    }
    try {
        AdminsSlurm admin(before, operation);
        const slurm::SharedSnapshot now = admin.look(progress);
        nodes = knownOf(nodes, *now);
        if (!nodes.isEmpty()) {
            progress.step("Draining " + slurm::briefHostList(nodes));
            admin.perform(slurm::updateNodes(nodes, "DRAIN", reasonOfRemoval) +
                          slurm::updateNodes(nodes, "DOWN", reasonOfRemoval));
            reservations = leaveReservations(nodes, *now, admin, progress);
        }
        // Slurm keeps a node until its jobs have finished ending.
        for (const QDeadlineTimer deadline(std::chrono::seconds(90)); !nodes.isEmpty();
             nodes = knownOf(nodes, *admin.look(progress))) {
            try {
                admin.perform({{"scontrol", "delete", "NodeName=" + slurm::foldHostList(nodes)}});
            } catch (const Error&) {
                if (deadline.hasExpired()) {
                    throw;
                }
                progress.pause(std::chrono::seconds(1));
            }
        }
    } catch (const Error& error) {
        progress.throwIfCancelled();
        progress.warn(slurm::foldHostList(nodes) + " could not be taken out of Slurm. " + error.cause());
    }
    return reservations;
}

void restoreReservations(const slurm::States& reservations, const Operation& operation)
{
    if (reservations.isEmpty()) {
        return;
    }
    try {
        AdminsSlurm admin(operation.cluster, operation);
        const slurm::SharedSnapshot snapshot = admin.look(operation.progress);
        const slurm::States now = slurm::reservationActions().read(admin.slurm, reservations.keys());
        QList<slurm::Restoration> restorations;
        for (auto it = reservations.begin(); it != reservations.end(); ++it) {
            const QString nodes =
                slurm::foldHostList(knownOf(slurm::hostsIn(it.value()["Nodes"].toString()), *snapshot));
            QJsonObject wanted = now.contains(it.key()) ? QJsonObject() : it.value();
            wanted["Nodes"] = nodes;
            if (!nodes.isEmpty() && now.value(it.key()).value("Nodes") != nodes) {
                restorations << slurm::Restoration{it.key(), now.value(it.key()), wanted};
            }
        }
        admin.perform(slurm::reservationActions().restore(restorations, admin.slurm));
    } catch (const Error& error) {
        operation.progress.warn("The new nodes are not back in their reservations. " + error.cause());
    }
}

} // namespace hpcdeck::deploy
