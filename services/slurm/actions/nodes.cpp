#include "services/core/error.h"
#include "services/slurm/actions/action.h"
#include "services/slurm/actions/drains.h"
#include "services/slurm/actions/node_power.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::slurm {
namespace {

bool isSilent(const Node& node)
{
    return node.condition == Condition::Down && node.state != u"DOWN" && node.has("NOT_RESPONDING");
}

// A resume marks a node as not responding until it has registered again, which a sound one does at once.
SharedSnapshot readOnceSettled(Slurm& slurm, const QList<Outcome>& intended)
{
    Progress toItsEnd;
    const QDeadlineTimer deadline(std::chrono::seconds(5));
    for (std::chrono::milliseconds pause(250);; pause *= 2) {
        SharedSnapshot now = slurm.snapshot(toItsEnd, {&queries::nodes()});
        const bool isAwaited = std::any_of(intended.begin(), intended.end(), [&](const Outcome& one) {
            const Node* node = now->node(one.target);
            return node != nullptr && isSilent(*node) && stateOfNode(*node) != one.before;
        });
        if (!isAwaited || deadline.remainingTimeAsDuration() < pause) {
            return now;
        }
        toItsEnd.pause(pause);
    }
}

// What an action does to one node.
struct NodeChange {
    ServiceSteps steps;
    QJsonObject fields; // Of its state, as they should be afterwards.
};

using NodeTest = std::function<bool(const Node& node, const QString& intendedReason)>;

Node nodeAsSeen(const QString& name, const Snapshot& seen)
{
    const Node* node = seen.node(name);
    return node != nullptr ? *node : Node{.name = name};
}

// `fields` has those of each of the nodes, in their order.
QList<Outcome> intendedOutcomes(const QStringList& nodes, const QList<QJsonObject>& fields,
                                const Snapshot& seen, const NodeTest& isSo)
{
    QList<Outcome> intended;
    for (qsizetype index = 0; index < nodes.size(); ++index) {
        const Node node = nodeAsSeen(nodes[index], seen);
        const QJsonObject before = stateOfNode(node);
        const QJsonObject service =
            intendedChange(node.name, before["service"].toObject(), fields[index]).after;
        const bool wasSo = seen.node(node.name) != nullptr && isSo(node, service["reason"].toString());
        intended << Outcome{node.name, resultOf(wasSo, true), {}, before, {{"service", service}}};
    }
    return intended;
}

ReadBack nodesBecome(const QStringList& nodes, const QList<QJsonObject>& fields, const Snapshot& seen,
                     const NodeTest& isSo)
{
    return [=](Slurm& slurm, const Send& send) {
        const QList<Outcome> intended = intendedOutcomes(nodes, fields, seen, isSo);
        send(intended);
        const SharedSnapshot after = readOnceSettled(slurm, intended);
        QList<Outcome> outcomes = intended;
        for (Outcome& outcome : outcomes) {
            const Node* node = after->node(outcome.target);
            if (node == nullptr) {
                outcome = {outcome.target};
                continue;
            }
            const QString reason = outcome.after.value("service")["reason"].toString();
            outcome.result = resultOf(outcome.result == Outcome::Result::AlreadySo, isSo(*node, reason));
            outcome.state = isSilent(*node) ? "not responding" : nameOf(node->condition);
            // Someone else's drain that follows at once is not ours to undo.
            if (!isTakenOut(*node) || isOutFor(*node, reason)) {
                outcome.after = stateOfNode(*node);
            }
        }
        return outcomes;
    };
}

// The commands fit the nodes as the snapshot has them, and are sent only while they are so.
Action changeNodes(const QStringList& nodes, const Snapshot& now,
                   const std::function<NodeChange(const Node&)>& changeOf, const NodeTest& isSo)
{
    QMap<ServiceSteps, QStringList> alike;
    QList<QJsonObject> fields;
    for (const QString& name : nodes) {
        const NodeChange change = changeOf(nodeAsSeen(name, now));
        alike[change.steps] << name;
        fields << change.fields;
    }
    return {.commands = commandsOfSteps(alike),
            .readBack = nodesBecome(nodes, fields, now, isSo),
            .condition = [nodes, now] { return stillAsSeen(nodes, now); }};
}

QStringList nodesThat(QStringList nodes, const Snapshot& now, const std::function<bool(const Node&)>& isMeant)
{
    nodes.removeIf([&](const QString& name) {
        const Node* node = now.node(name);
        return node == nullptr || !isMeant(*node);
    });
    return nodes;
}

bool keepsOlderReasons(const ActionValues& values)
{
    if (!values["keep-reasons"].isEmpty() && !values["no-keep-reasons"].isEmpty()) {
        throw Error::input("Both --keep-reasons and --no-keep-reasons were given.", {}, "Give one of them.");
    }
    return values["no-keep-reasons"].isEmpty();
}

// What the operator should know of the nodes that are out already.
void noteOlderReasons(Action& action, const QStringList& older, const Snapshot& now, const QString& fate)
{
    if (!older.isEmpty()) {
        action.notes << briefHostList(older) + " is out of service already, for “" +
                            now.node(older.first())->reason.left(100) +
                            (older.size() > 1 ? "” and maybe more. " : "”. ") + fate;
    }
}

// Any other reason is gone once what it is for has ended, and the node would be back in service with it.
bool hasLastingReason(const Node& node)
{
    return isTakenOut(node) && !node.reason.isEmpty() && !isDownBySlurm(node) && !isOutForAWhile(node);
}

QString reasonToHave(const Node& node, const QString& typed, bool keeps)
{
    if (!keeps || !hasLastingReason(node)) {
        return typed;
    }
    // A later roll clears a failure of its own, and must leave this drain.
    const auto [others, failure] = splitRollFailure(node.reason);
    return others.isEmpty() ? joinRollFailure(typed, failure) : node.reason;
}

NodeChange takingOut(const Node& node, const QString& state, const QString& reason)
{
    const bool isDown = state == u"DOWN";
    NodeChange change{{{state, reason}}, {{"reason", reason}}};
    change.fields[isDown ? "down" : "drain"] = isDown ? QJsonValue(true) : QJsonValue(state);
    // Slurm would put it back in service after its reboot, whoever has taken it out meanwhile.
    const bool wouldReturn = isToReboot(node) && (isDown || isResumedByReboot(node));
    if (wouldReturn && node.has("REBOOT_ISSUED")) {
        change.steps.prepend({"RESUME", {}});
    } else if (wouldReturn) {
        change.steps.prepend({"cancel_reboot"});
        change.steps << (isDown ? QStringList{"reboot", "NextState=DOWN"} : QStringList{"reboot"});
    } else if ((node.state == state || node.flags.contains(state)) && node.reason == reason) {
        change.steps.clear();
    } else if (!isDown && wouldLoseJobsByDrain(node)) {
        return {};
    }
    return change;
}

Action takeNodesOut(const QString& state, const QStringList& nodes, const ActionValues& values,
                    const Snapshot& now)
{
    const bool keeps = keepsOlderReasons(values);
    const QString typed = values["reason"];
    Action action = changeNodes(
        nodes, now,
        [&](const Node& node) { return takingOut(node, state, reasonToHave(node, typed, keeps)); },
        [state](const Node& node, const QString& reason) {
            return (node.state == state || node.flags.contains(state)) && isOutFor(node, reason) &&
                   !isResumedByReboot(node);
        });
    action.effect.nodes = nodes;
    const QStringList older = nodesThat(
        nodes, now, [&](const Node& node) { return hasLastingReason(node) && node.reason != typed; });
    action.keepsReasons = keeps && !older.isEmpty();
    action.dropsReasons = !keeps;
    noteOlderReasons(action, older, now,
                     keeps ? "Older reasons are kept." : "Older reasons are overwritten.");
    return action;
}

Action drainNodes(const QStringList& nodes, const ActionValues& values, const Snapshot& now)
{
    Action action = takeNodesOut("DRAIN", nodes, values, now);
    action.title = "Drain " + nodeActions().describe(nodes);
    if (const QStringList starting = nodesThat(nodes, now, wouldLoseJobsByDrain); !starting.isEmpty()) {
        action.notes << briefHostList(starting) +
                            " is left in service: it is powering up for a job, which a drain "
                            "would end. Drain it once it is up.";
    }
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

Action resumeNodes(const QStringList& nodes, const ActionValues& /*values*/, const Snapshot& now)
{
    const NodeChange resuming{
        {{"RESUME", {}}}, {{"down", false}, {"drain", ""}, {"reason", ""}, {"reboot", false}, {"next", ""}}};
    Action action = changeNodes(
        nodes, now, [&](const Node&) { return NodeChange(resuming); },
        [](const Node& node, const QString&) { return isResumed(node); });
    action.title = "Resume " + nodeActions().describe(nodes);
    action.dropsReasons = true;
    noteOlderReasons(action, nodesThat(nodes, now, hasLastingReason), now, "A resume drops the reason.");
    return action;
}

NodeChange rebootingToStayOut(const Node& node)
{
    return {stepsOfRebootToStayOut(node),
            {{"reason", reasonAsGiven(node.reason)},
             {"reboot", true},
             {"next", node.state == u"DOWN" ? "DOWN" : ""}}};
}

// After ASAP, Slurm also clears a drain that someone has set meanwhile. A node that resumes itself does not.
NodeChange rebootingToReturn(const Node& node, const QString& typed, bool resumesItself)
{
    const bool isOn =
        node.flags.filter("POWER").isEmpty() && !node.state.isEmpty() && node.state != u"FUTURE";
    if (resumesItself && isOn) {
        const QString reason = typed.isEmpty() ? rebootMark : typed + ": " + rebootMark;
        return {{{"DRAIN", reason}, {"reboot"}}, {{"drain", "DRAIN"}, {"reason", reason}, {"reboot", true}}};
    }
    const QString reason = typed.isEmpty() ? "Reboot ASAP" : typed;
    return {{{"reboot", "ASAP", "NextState=RESUME", "Reason=" + reason}},
            {{"drain", "DRAIN"}, {"reason", reason}, {"reboot", true}, {"next", "RESUME"}}};
}

Action rebootNodes(const QStringList& nodes, const ActionValues& values, const Snapshot& now)
{
    const bool keeps = keepsOlderReasons(values);
    const bool resumesItself = !now.rows(selfResumingNodes()).isEmpty();
    const auto isOut = [](const Node& node) {
        return isTakenOut(node) && !isDownBySlurm(node) && !isToReboot(node);
    };
    const auto changeOf = [&](const Node& node) {
        if (isToReboot(node)) {
            return NodeChange();
        }
        return keeps && isOut(node) ? rebootingToStayOut(node)
                                    : rebootingToReturn(node, values["reason"], resumesItself);
    };
    Action action =
        changeNodes(nodes, now, changeOf, [](const Node& node, const QString&) { return isToReboot(node); });
    action.title = "Reboot " + nodeActions().describe(nodes) + " once idle";
    action.effect.nodes = nodes;
    action.notes << "An undo cancels the reboot only on nodes that have not begun to reboot.";
    const QStringList older = nodesThat(nodes, now, isOut);
    action.keepsReasons = keeps && !older.isEmpty();
    action.dropsReasons = !keeps;
    noteOlderReasons(action, older, now,
                     keeps ? "It stays so after the reboot." : "The reboot puts it back in service.");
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
        .help = "Keep the state and reason of a node that is already out of service. This is the default",
        .isFlag = true};
    static const ActionInput overwriteReasons{
        .name = "no-keep-reasons",
        .label = "Overwrite older reasons",
        .help = "Overwrite the reason of a node that is out of service already. A reboot then resumes it",
        .isFlag = true};
    static const ActionSet set{
        .noun = "node",
        .summary = "Drain, down, resume, reboot, reserve, power or replace nodes",
        .targets = ActionSet::Targets::HostList,
        .argument = "HOSTLIST",
        .argumentHelp = "The nodes, such as n[01-04]",
        .argumentExample = "'n[01-04]'",
        .actions =
            {
                {"drain",
                 "Drain nodes: let their running jobs finish, and start no new ones",
                 "d",
                 {reason, keepReasons, overwriteReasons},
                 drainNodes},
                {"down",
                 "Take nodes out of service at once, which ends their jobs",
                 "D",
                 {reason, keepReasons, overwriteReasons},
                 setNodesDown},
                {"resume", "Put drained or down nodes back in service", "r", {optionalReason}, resumeNodes},
                {"reboot",
                 "Reboot nodes as soon as they are idle",
                 "B",
                 {optionalReason, keepReasons, overwriteReasons},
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
                {.verb = "power-up",
                 .summary = "Start nodes that power saving has switched off",
                 .key = "+",
                 .make = powerUpNodes,
                 .isRare = true},
                {.verb = "power-down",
                 .summary = "Have power saving switch nodes off as soon as they are empty",
                 .key = "-",
                 .make = powerDownNodes,
                 .isRare = true},
            },
        .read = readNodes,
        .restore = restoreNodes,
    };
    return set;
}

} // namespace hpcdeck::slurm
