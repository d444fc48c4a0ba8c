#include "services/core/error.h"
#include "services/slurm/actions/action.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::slurm {
namespace {

QString hostListOf(const QStringList& nodes)
{
    for (const QString& name : nodes) {
        // scontrol takes "ALL" for every node, and a leading dash for an option.
        if (name.toUpper() == "ALL" || name.toUpper() == "ASAP" || name.startsWith('-')) {
            throw Error::input("That names no node.", {}, "Give a host list, such as n[01-04].");
        }
    }
    QString list = foldHostList(nodes);
    // It throws for a name that no host can have.
    expandHostList(list);
    return list;
}

// One argument may hold 128 KiB, and names that do not fold take room.
constexpr qsizetype nodesPerCommand = 2000;

QList<QStringList> updateNodes(const QStringList& nodes, const QString& state, QString reason = {})
{
    // scontrol strips one pair of double quotes, so a reason that has its own is given a spare pair.
    if (reason.startsWith('"') || reason.endsWith('"')) {
        reason = '"' + reason + '"';
    }
    QList<QStringList> commands;
    for (const QStringList& batch : inBatches(nodes, nodesPerCommand)) {
        commands << QStringList{"scontrol", "update", "NodeName=" + hostListOf(batch), "State=" + state};
        if (!reason.isEmpty()) {
            commands.last() << "Reason=" + reason;
        }
    }
    return commands;
}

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
                                isSilent(*is) ? "not responding" : nameOf(is->condition)};
        }
        return outcomes;
    };
}

Action drainNodes(const QStringList& nodes, const ActionValues& values)
{
    const auto isDrained = [reason = values["reason"].simplified()](const Node& node) {
        return node.has("DRAIN") && node.reason.simplified() == reason;
    };
    return {"Drain " + nodeActions().describe(nodes), updateNodes(nodes, "DRAIN", values["reason"]),
            nodesBecome(nodes, isDrained)};
}

Action setNodesDown(const QStringList& nodes, const ActionValues& values)
{
    const auto isDown = [reason = values["reason"].simplified()](const Node& node) {
        return node.state == u"DOWN" && node.reason.simplified() == reason;
    };
    return {"Set " + nodeActions().describe(nodes) + " down, ending the jobs there",
            updateNodes(nodes, "DOWN", values["reason"]), nodesBecome(nodes, isDown)};
}

bool isToReboot(const Node& node)
{
    return node.has("REBOOT_REQUESTED") || node.has("REBOOT_ISSUED");
}

bool isResumed(const Node& node)
{
    return node.state != u"DOWN" && node.state != u"FUTURE" && !node.has("DRAIN") && !node.has("FAIL") &&
           !node.has("POWERING_DOWN") && !isToReboot(node);
}

Action resumeNodes(const QStringList& nodes, const ActionValues& /*values*/)
{
    return {"Resume " + nodeActions().describe(nodes), updateNodes(nodes, "RESUME"),
            nodesBecome(nodes, isResumed)};
}

Action rebootNodes(const QStringList& nodes, const ActionValues& values)
{
    QStringList words{"scontrol", "reboot", "ASAP", "NextState=RESUME"};
    if (!values["reason"].isEmpty()) {
        words << "Reason=" + values["reason"];
    }
    QList<QStringList> commands;
    for (const QStringList& batch : inBatches(nodes, nodesPerCommand)) {
        commands << words + QStringList(hostListOf(batch));
    }
    return {"Reboot " + nodeActions().describe(nodes) + " once idle", commands,
            nodesBecome(nodes, isToReboot)};
}

} // namespace

const ActionSet& nodeActions()
{
    static const ActionInput reason{"reason", "Reason", "The reason, which Slurm shows to all users",
                                    "bad DIMM", true};
    static const ActionInput optionalReason{"reason", "Reason",
                                            "An optional reason, which only drain and down require"};
    static const ActionSet set{
        .noun = "node",
        .summary = "Drain, down, resume, reboot or replace nodes",
        .targets = ActionSet::Targets::HostList,
        .argument = "HOSTLIST",
        .argumentHelp = "The nodes, such as n[01-04]",
        .argumentExample = "'n[01-04]'",
        .actions =
            {
                {"drain",
                 "Drain nodes: let their running jobs finish, and start no new ones",
                 "d",
                 {reason},
                 drainNodes},
                {"down",
                 "Take nodes out of service at once, which ends their jobs",
                 "D",
                 {reason},
                 setNodesDown},
                {"resume", "Put drained or down nodes back in service", "r", {optionalReason}, resumeNodes},
                {"reboot", "Reboot nodes as soon as they are idle", "B", {optionalReason}, rebootNodes},
            },
    };
    return set;
}

} // namespace hpcdeck::slurm
