#include "services/core/error.h"
#include "services/slurm/actions/action.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::slurm {
namespace {

bool isSilent(const Node& node)
{
    return node.condition == Condition::Down && node.state != u"DOWN" && node.has("NOT_RESPONDING");
}

// A resume marks a node as not responding until it has registered again, which a sound one does at once.
SharedSnapshot readOnceSettled(Slurm& slurm, const QStringList& nodes, const Snapshot& before)
{
    Progress toItsEnd;
    const QDeadlineTimer deadline(std::chrono::seconds(5));
    for (std::chrono::milliseconds pause(250);; pause *= 2) {
        SharedSnapshot now = slurm.snapshot(toItsEnd, {&queries::nodes()});
        const bool isAwaited = std::any_of(nodes.begin(), nodes.end(), [&](const QString& name) {
            const Node* was = before.node(name);
            const Node* is = now->node(name);
            return was != nullptr && is != nullptr && isSilent(*is) && was->fullState() != is->fullState();
        });
        if (!isAwaited || deadline.remainingTimeAsDuration() < pause) {
            return now;
        }
        toItsEnd.pause(pause);
    }
}

ReadBack nodesBecome(const QStringList& nodes, const std::function<bool(const Node&)>& isSo)
{
    return [nodes, isSo](Slurm& slurm, const std::function<void()>& send) {
        Progress toItsEnd;
        const SharedSnapshot before = slurm.snapshot(toItsEnd, {&queries::nodes()});
        send();
        const SharedSnapshot after = readOnceSettled(slurm, nodes, *before);
        QList<Outcome> outcomes;
        for (const QString& name : nodes) {
            const Node* was = before->node(name);
            const Node* is = after->node(name);
            if (is == nullptr) {
                outcomes << Outcome{name};
                continue;
            }
            outcomes << Outcome{name, resultOf(was != nullptr && isSo(*was), isSo(*is)),
                                isSilent(*is) ? "not responding" : nameOf(is->condition),
                                was != nullptr ? stateOfNode(*was) : QJsonObject(), stateOfNode(*is)};
        }
        return outcomes;
    };
}

// The nodes by the reason that each is to have.
QMap<QString, QStringList> byReason(const QStringList& nodes, const ActionValues& values, const Snapshot& now)
{
    const bool keeps = !values["keep-reasons"].isEmpty();
    QMap<QString, QStringList> groups;
    for (const QString& name : nodes) {
        const Node* node = now.node(name);
        const bool hasOwn = node != nullptr && isTakenOut(*node) && !node->reason.isEmpty();
        groups[keeps && hasOwn ? node->reason : values["reason"]] << name;
    }
    return groups;
}

// What the operator should know of the nodes that are out already, for another reason.
void noteOlderReasons(Action& action, const QStringList& nodes, const ActionValues& values,
                      const Snapshot& now, const QString& kept, const QString& lost)
{
    QStringList older = nodes;
    older.removeIf([&](const QString& name) {
        const Node* node = now.node(name);
        return node == nullptr || !isTakenOut(*node) || node->reason == values["reason"];
    });
    if (!older.isEmpty()) {
        action.keepsReasons = !values["keep-reasons"].isEmpty();
        action.notes << briefHostList(older) + " is out of service already, for “" +
                            now.node(older.first())->reason.left(100) +
                            (older.size() > 1 ? "” and maybe more. " : "”. ") +
                            (action.keepsReasons ? kept : lost);
    }
}

Action takeNodesOut(const QString& state, const QStringList& nodes, const ActionValues& values,
                    const Snapshot& now)
{
    Action action{.effect = {.nodes = nodes}};
    QHash<QString, QString> reasons;
    const QMap<QString, QStringList> groups = byReason(nodes, values, now);
    for (auto it = groups.begin(); it != groups.end(); ++it) {
        action.commands << updateNodes(it.value(), state, it.key());
        for (const QString& name : it.value()) {
            reasons[name] = it.key().simplified();
        }
    }
    action.readBack = nodesBecome(nodes, [state, reasons](const Node& node) {
        return (node.state == state || node.flags.contains(state)) &&
               node.reason.simplified() == reasons[node.name];
    });
    noteOlderReasons(action, nodes, values, now, "Older reasons are kept.", "Older reasons are overwritten.");
    return action;
}

Action drainNodes(const QStringList& nodes, const ActionValues& values, const Snapshot& now)
{
    Action action = takeNodesOut("DRAIN", nodes, values, now);
    action.title = "Drain " + nodeActions().describe(nodes);
    return action;
}

Action setNodesDown(const QStringList& nodes, const ActionValues& values, const Snapshot& now)
{
    Action action = takeNodesOut("DOWN", nodes, values, now);
    action.title = "Set " + nodeActions().describe(nodes) + " down";
    action.effect.onJobs = Effect::Jobs::End;
    return action;
}

bool isResumed(const Node& node)
{
    return node.state != u"DOWN" && node.state != u"FUTURE" && !node.has("DRAIN") && !node.has("FAIL") &&
           !node.has("POWERING_DOWN") && !isToReboot(node);
}

Action resumeNodes(const QStringList& nodes, const ActionValues& /*values*/, const Snapshot& /*now*/)
{
    return {"Resume " + nodeActions().describe(nodes), updateNodes(nodes, "RESUME"),
            nodesBecome(nodes, isResumed)};
}

// ASAP drains a node, and so resumes it afterwards. One that is out already needs neither.
Action rebootNodes(const QStringList& nodes, const ActionValues& values, const Snapshot& now)
{
    QMap<QStringList, QStringList> alike;
    for (const QString& name : nodes) {
        const Node* node = now.node(name);
        QStringList words{"reboot"};
        if (values["keep-reasons"].isEmpty() || node == nullptr || !isTakenOut(*node)) {
            words << "ASAP"
                  << "NextState=RESUME";
            words << (values["reason"].isEmpty() ? QStringList() : QStringList("Reason=" + values["reason"]));
        } else if (node->state == u"DOWN") {
            words << "NextState=DOWN";
        }
        alike[words] << name;
    }
    Action action{.title = "Reboot " + nodeActions().describe(nodes) + " once idle",
                  .readBack = nodesBecome(nodes, isToReboot),
                  .effect = {.nodes = nodes},
                  .notes = {"An undo calls it off only for nodes that have not begun to reboot."}};
    for (auto it = alike.cbegin(); it != alike.cend(); ++it) {
        action.commands << rebootCommands(it.value(), it.key());
    }
    noteOlderReasons(action, nodes, values, now, "It stays so after the reboot.",
                     "The reboot puts it back in service.");
    return action;
}

Action reserveNodes(const QStringList& nodes, ActionValues values, const Snapshot& now)
{
    QString name = values["name"];
    for (int number = 1; name.isEmpty(); ++number) {
        const QString free = "maintenance_" + QString::number(number);
        const auto isIt = [&](const Reservation& other) { return other.name == free; };
        name = std::any_of(now.reservations.begin(), now.reservations.end(), isIt) ? QString() : free;
    }
    values["nodes"] = hostListOf(nodes);
    values["maintenance"] = "true";
    return makeAction(reservationActions(), "create", {name}, values, now);
}

} // namespace

const ActionSet& nodeActions()
{
    static const ActionInput reason{"reason", "Reason", "The reason, which Slurm shows to all users",
                                    "bad DIMM", true};
    static const ActionInput optionalReason{"reason", "Reason",
                                            "An optional reason, which only drain and down require"};
    static const ActionInput keepReasons{
        .name = "keep-reasons",
        .label = "Keep older reasons",
        .help = "Leave a node that is out of service already as it is, with its reason",
        .isFlag = true};
    static const ActionSet set{
        .noun = "node",
        .summary = "Drain, down, resume, reboot, reserve or replace nodes",
        .targets = ActionSet::Targets::HostList,
        .argument = "HOSTLIST",
        .argumentHelp = "The nodes, such as n[01-04]",
        .argumentExample = "'n[01-04]'",
        .actions =
            {
                {"drain",
                 "Drain nodes: let their running jobs finish, and start no new ones",
                 "d",
                 {reason, keepReasons},
                 drainNodes},
                {"down",
                 "Take nodes out of service at once, which ends their jobs",
                 "D",
                 {reason, keepReasons},
                 setNodesDown},
                {"resume", "Put drained or down nodes back in service", "r", {optionalReason}, resumeNodes},
                {"reboot",
                 "Reboot nodes as soon as they are idle",
                 "B",
                 {optionalReason, keepReasons},
                 rebootNodes},
                {.verb = "reserve",
                 .summary = "Reserve nodes for a maintenance window, which no job may run into",
                 .key = "M",
                 .inputs = {{"start", "Start",
                             "When it starts: now, tomorrow 08:00, 2027-03-01 08:00, or 2d from now", "2d",
                             true},
                            {.name = "duration",
                             .label = "Duration",
                             .help = "How long it lasts, such as 4h",
                             .example = "4h",
                             .required = true,
                             .isLimit = true},
                            {"name", "Name", "The reservation's name"}},
                 .make = reserveNodes,
                 .isRare = true},
            },
        .read = readNodes,
        .restore = restoreNodes,
    };
    return set;
}

} // namespace hpcdeck::slurm
