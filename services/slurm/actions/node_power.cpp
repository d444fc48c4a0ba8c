#include "services/slurm/actions/node_power.h"

#include "services/slurm/actions/drains.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/essential.h"

namespace hpcdeck::slurm {
namespace {

constexpr auto keptOnScript = "[ ! -e /etc/hpc/power/config.json ] || "
                              "echo \"kept $(sed -n 's/^SuspendExcNodes=//p' /etc/slurm/slurm.conf)\"";

QList<QStringList> parseKeptOn(const Reply& reply)
{
    const QString line = QString::fromUtf8(reply.text).trimmed();
    return line.startsWith("kept") ? QList<QStringList>{hostsIn(line.section(' ', 1))} : QList<QStringList>();
}

bool isGoingOff(const Node& node)
{
    const bool isOff = node.has("POWERED_DOWN") && !node.has("POWER_UP") && node.cpusAllocated == 0;
    return isOff || node.has("POWERING_DOWN") || node.has("POWER_DOWN");
}

QString powerInWords(const Node& node)
{
    if (node.has("POWER_DOWN")) {
        return "goes off once it is empty";
    }
    if (node.has("POWERING_DOWN")) {
        return "stopping";
    }
    if (isGoingOff(node)) {
        return "off";
    }
    return node.isAsleep() ? "starting" : "on";
}

// `stateFor` gives what to tell Slurm of a node that is not so yet, or nothing to leave it.
Action switchNodes(const QStringList& nodes, const Snapshot& now, bool isToBeOff,
                   const std::function<QString(const Node&)>& stateFor)
{
    QMap<ServiceSteps, QStringList> alike;
    QList<Outcome> intended;
    for (const QString& name : nodes) {
        const Node* seen = now.node(name);
        const bool wasSo = seen != nullptr && isGoingOff(*seen) == isToBeOff;
        if (const QString state = stateFor(seen != nullptr ? *seen : Node{.name = name});
            !wasSo && !state.isEmpty()) {
            alike[{{state, {}}}] << name;
        }
        intended << Outcome{name, resultOf(wasSo, true)};
    }
    const auto readBack = [=](Slurm& slurm, const Send& send) {
        send(intended);
        Progress toItsEnd;
        const SharedSnapshot after = slurm.snapshot(toItsEnd, {&queries::nodes()});
        QList<Outcome> outcomes;
        for (const Outcome& one : intended) {
            const Node* node = after->node(one.target);
            const bool wasSo = one.result == Outcome::Result::AlreadySo;
            outcomes << (node == nullptr
                             ? Outcome{one.target}
                             : Outcome{one.target, resultOf(wasSo, isGoingOff(*node) == isToBeOff),
                                       powerInWords(*node)});
        }
        return outcomes;
    };
    return {.commands = commandsOfSteps(alike),
            .readBack = readBack,
            .irreversible =
                isToBeOff ? "`node power-up` starts them again" : "`node power-down` switches them off again",
            .condition = [nodes, now] { return stillAsSeen(nodes, now); }};
}

} // namespace

const QueryOf<QStringList>& nodesKeptOn()
{
    static const QueryOf<QStringList> query(
        {.name = "always on", .program = "sh", .options = {"-c", keptOnScript}}, parseKeptOn);
    return query;
}

Action powerUpNodes(const QStringList& nodes, const ActionValues& /*values*/, const Snapshot& now)
{
    QStringList stopping;
    Action action = switchNodes(nodes, now, false, [&](const Node& node) {
        if (node.has("POWERING_DOWN") || node.has("POWER_DOWN")) {
            stopping << node.name;
            return QString();
        }
        return QString("POWER_UP");
    });
    action.title = "Power up " + nodeActions().describe(nodes);
    action.notes << "They are billed until power saving switches them off again, once they have been idle.";
    if (!stopping.isEmpty()) {
        action.notes << briefHostList(stopping) + " is on its way off. Power it up once it is there.";
    }
    return action;
}

Action powerDownNodes(const QStringList& nodes, const ActionValues& /*values*/, const Snapshot& now)
{
    const QList<QStringList> keptOn = now.rows(nodesKeptOn());
    QMap<QString, QStringList> leftOn; // By why.
    Action action = switchNodes(nodes, now, true, [&](const Node& node) -> QString {
        QString why;
        if (isGoingOff(node)) {
            return {};
        }
        if (keptOn.value(0).contains(node.name)) {
            why =
                "it is always on, or a command keeps it awake. Lower its group's always_on to let it go off.";
        } else if (node.isAsleep()) {
            why = "it is starting. Power it down once it is up.";
        } else if (node.has("DRAIN") && keptOn.isEmpty()) {
            why = "Slurm would drop its drain. It goes off by itself once it has been idle.";
        } else {
            return isTakenOut(node) ? "POWER_DOWN" : "POWER_DOWN_ASAP";
        }
        leftOn[why] << node.name;
        return {};
    });
    action.title = "Power down " + nodeActions().describe(nodes) + " once empty";
    action.notes << "No job is ended. A later job starts them again.";
    for (auto it = leftOn.cbegin(); it != leftOn.cend(); ++it) {
        action.notes << briefHostList(it.value()) + " is left on: " + it.key();
    }
    return action;
}

} // namespace hpcdeck::slurm
