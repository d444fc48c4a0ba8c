#include "services/deploy/slurm_members.h"

#include "services/deploy/busy_nodes.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/host_list.h"

#include <set>

namespace hpcdeck::deploy {
namespace {

// Slurm drops that flag once the nodes are named, and adds no later node to such a reservation.
bool isForAllNodes(const slurm::Reservation& reservation)
{
    return reservation.flags.split(',').contains("ALL_NODES");
}

void noteReservations(const QList<slurm::Reservation>& reservations, AdminsSlurm& admin, Operation& operation)
{
    QJsonObject& noted = operation.cluster.deployment.reservations;
    for (const slurm::Reservation& reservation : reservations) {
        const QString& name = reservation.name;
        QJsonObject state = slurm::reservationActions().read(admin.slurm(), {name}).value(name);
        state["Nodes"] = isForAllNodes(reservation) ? "ALL" : reservation.nodeList;
        // A run that was cut short has noted it as it was before any node left.
        if (!noted.contains(name)) {
            noted[name] = state;
        }
    }
    operation.save();
}

// Slurm picks only nodes that are in service. Naming them would pin the reservation to them for good.
QStringList pickNodesAgain(const QString& name, qsizetype count)
{
    return {"scontrol", "update", "ReservationName=" + name, "Nodes=", "NodeCnt=" + QString::number(count)};
}

// Whether Slurm has found other nodes for one that was booked by their number: as many as it had, or else
// as many as it keeps.
bool movesToOtherNodes(const slurm::Reservation& reservation, qsizetype kept, AdminsSlurm& admin)
{
    const std::set<qsizetype, std::greater<>> counts{reservation.nodes, std::max<qsizetype>(kept, 1)};
    for (const qsizetype count : counts) {
        try {
            admin.perform({pickNodesAgain(reservation.name, count)});
            return true;
        } catch (const Error&) {
            continue;
        }
    }
    return false;
}

void leaveReservation(const slurm::Reservation& reservation, const QStringList& nodes, AdminsSlurm& admin,
                      Operation& operation)
{
    QStringList kept = slurm::hostsIn(reservation.nodeList);
    kept.removeIf([&](const QString& node) { return nodes.contains(node); });
    const QJsonObject noted = operation.cluster.deployment.reservations.value(reservation.name).toObject();
    if (noted.contains("NodeCnt") && movesToOtherNodes(reservation, kept.size(), admin)) {
        return;
    }
    const QString named = "ReservationName=" + reservation.name;
    if (!kept.isEmpty()) {
        admin.perform({{"scontrol", "update", named, "Nodes=" + slurm::foldHostList(kept)}});
        return;
    }
    operation.progress.warn("The reservation " + reservation.name + " has no other node. " +
                            (isForAllNodes(reservation)
                                 ? "hpcdeck creates it again once the cluster has a node."
                                 : "It is deleted, unless these are replaced."));
    admin.perform({{"scontrol", "delete", named}});
}

// Slurm does not delete a node that is in one.
void leaveReservations(const QStringList& nodes, const slurm::Snapshot& now, AdminsSlurm& admin,
                       Operation& operation)
{
    QList<slurm::Reservation> concerned = now.reservations;
    concerned.removeIf([&](const slurm::Reservation& reservation) {
        return std::ranges::none_of(slurm::hostsIn(reservation.nodeList),
                                    [&](const QString& node) { return nodes.contains(node); });
    });
    noteReservations(concerned, admin, operation);
    for (const slurm::Reservation& reservation : std::as_const(concerned)) {
        try {
            leaveReservation(reservation, nodes, admin, operation);
        } catch (const Error& error) {
            operation.progress.warn("The reservation " + reservation.name + " keeps a node that is going. " +
                                    error.cause());
        }
    }
}

// Slurm keeps a node until its jobs have finished ending.
void deleteNodes(QStringList nodes, AdminsSlurm& admin, Progress& progress)
{
    for (const QDeadlineTimer deadline(std::chrono::seconds(90)); !nodes.isEmpty();
         nodes = knownOf(nodes, *admin.look())) {
        try {
            admin.perform({{"scontrol", "delete", "NodeName=" + slurm::foldHostList(nodes)}});
        } catch (const Error&) {
            if (deadline.hasExpired()) {
                throw;
            }
            progress.pause(std::chrono::seconds(1));
        }
    }
}

// `wanted` is how it was noted. Returns whether there is a node to give it.
bool restoreReservation(const QString& name, QJsonObject wanted, const slurm::Snapshot& now,
                        AdminsSlurm& admin)
{
    QString nodes = wanted["Nodes"].toString();
    if (nodes != "ALL") {
        nodes = slurm::foldHostList(knownOf(slurm::hostsIn(nodes), now));
    }
    if (nodes.isEmpty() || now.nodes.isEmpty()) {
        return false;
    }
    const QJsonObject current = slurm::reservationActions().read(admin.slurm(), {name}).value(name);
    if (!current.isEmpty() && wanted.contains("NodeCnt")) {
        const qsizetype count = std::min<qsizetype>(wanted["NodeCnt"].toString().toInt(), now.nodes.size());
        if (current["NodeCnt"].toString().toInt() != count) {
            admin.perform({pickNodesAgain(name, count)});
        }
        return true;
    }
    if (!current.isEmpty()) {
        admin.perform({{"scontrol", "update", "ReservationName=" + name, "Nodes=" + nodes}});
        return true;
    }
    wanted["Nodes"] = nodes;
    QList<slurm::Restoration> restorations{{name, {}, wanted}};
    admin.perform(slurm::reservationActions().restore(restorations, admin.slurm()));
    return true;
}

} // namespace

void retireNodes(QStringList nodes, Operation& operation, const Cluster& before)
{
    Progress& progress = operation.progress;
    if (nodes.isEmpty()) {
        return;
    }
    try {
        AdminsSlurm admin(before, operation.services, progress);
        const slurm::SharedSnapshot now = admin.look();
        nodes = knownOf(nodes, *now);
        if (nodes.isEmpty()) {
            return;
        }
        progress.step("Draining " + slurm::briefHostList(nodes));
        admin.perform(slurm::updateNodes(nodes, "DRAIN", reasonOfRemoval) +
                      slurm::updateNodes(nodes, "DOWN", reasonOfRemoval));
        leaveReservations(nodes, *now, admin, operation);
        deleteNodes(nodes, admin, progress);
    } catch (const Error& error) {
        progress.throwIfCancelled();
        progress.warn(slurm::foldHostList(nodes) + " could not be taken out of Slurm. " + error.cause());
    }
}

void restoreReservations(Operation& operation)
{
    QJsonObject& noted = operation.cluster.deployment.reservations;
    AdminsSlurm admin(operation.cluster, operation.services, operation.progress);
    slurm::SharedSnapshot now;
    try {
        now = admin.look();
    } catch (const Error&) {
        // The wait for the nodes has said that Slurm cannot be asked.
        operation.progress.throwIfCancelled();
        return;
    }
    QJsonObject wanted = noted;
    for (const slurm::Reservation& reservation : now->reservations) {
        if (isForAllNodes(reservation) && slurm::hostsIn(reservation.nodeList).size() < now->nodes.size()) {
            wanted[reservation.name] = QJsonObject{{"Nodes", "ALL"}};
        }
    }
    if (wanted.isEmpty()) {
        return;
    }
    for (const QString& name : wanted.keys()) {
        const QJsonObject state = wanted[name].toObject();
        try {
            if (restoreReservation(name, state, *now, admin) || state["Nodes"] != "ALL") {
                noted.remove(name);
            }
        } catch (const Error& error) {
            operation.progress.warn("The reservation " + name + " does not have the new nodes. " +
                                    error.cause());
        }
    }
    operation.save();
}

} // namespace hpcdeck::deploy
