#include "services/slurm/actions/node_states.h"

#include "services/slurm/actions/drains.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/records.h"

namespace hpcdeck::slurm {
namespace {

ServiceSteps stepsBetween(const QJsonObject& now, const QJsonObject& wanted)
{
    const QString reason = wanted["reason"].toString();
    const bool staysDown = wanted["down"].toBool();
    const bool loses = (now["down"].toBool() && !staysDown) ||
                       (!now["drain"].toString().isEmpty() && now["drain"] != wanted["drain"]);
    const bool cancels =
        now["reboot"].toBool() && (!wanted["reboot"].toBool() || now["next"] != wanted["next"]);
    ServiceSteps steps;
    if (cancels) {
        steps << QStringList{"cancel_reboot"};
    }
    if (loses) {
        steps << QStringList{
            staysDown && now["down"].toBool() && now["drain"] == "DRAIN" ? "UNDRAIN" : "RESUME", {}};
    }
    if (!wanted["drain"].toString().isEmpty()) {
        steps << QStringList{wanted["drain"].toString(), reason};
    }
    if (staysDown) {
        steps << QStringList{"DOWN", reason};
    }
    if (wanted["reboot"].toBool() && (loses || cancels || !now["reboot"].toBool())) {
        const QString next = wanted["next"].toString();
        steps << (next.isEmpty() ? QStringList{"reboot"} : QStringList{"reboot", "NextState=" + next});
    }
    return steps;
}

} // namespace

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

QList<QStringList> updateNodes(const QStringList& nodes, const QString& state, QString reason)
{
    // scontrol strips one pair of double quotes, so a reason that has its own is given a spare pair.
    if (reason.startsWith('"') || reason.endsWith('"')) {
        reason = '"' + reason + '"';
    }
    QList<QStringList> commands;
    for (const QStringList& batch : inBatches(nodes, nodesPerCommand)) {
        commands << QStringList{"scontrol", "update", "NodeName=" + hostListOf(batch)};
        if (!state.isEmpty()) {
            commands.last() << "State=" + state;
        }
        if (!reason.isEmpty()) {
            commands.last() << "Reason=" + reason;
        }
    }
    return commands;
}

QList<QStringList> rebootCommands(const QStringList& nodes, const QStringList& words)
{
    QList<QStringList> commands;
    for (const QStringList& batch : inBatches(nodes, nodesPerCommand)) {
        commands << QStringList("scontrol") + words + QStringList(hostListOf(batch));
    }
    return commands;
}

QList<QStringList> commandsOfSteps(const QMap<ServiceSteps, QStringList>& nodesBySteps)
{
    QList<QStringList> commands;
    for (auto it = nodesBySteps.cbegin(); it != nodesBySteps.cend(); ++it) {
        for (const QStringList& step : it.key()) {
            commands << (step[0].endsWith("reboot") ? rebootCommands(it.value(), step)
                                                    : updateNodes(it.value(), step[0], step[1]));
        }
    }
    return commands;
}

ServiceSteps stepsOfRebootToStayOut(const Node& node)
{
    ServiceSteps steps;
    // Slurm 22.05 drops a reason that tells of an earlier reboot.
    if (const QString reason = reasonAsGiven(node.reason); reason != node.reason) {
        steps << QStringList{{}, reason};
    }
    return steps << (node.state == u"DOWN" ? QStringList{"reboot", "NextState=DOWN"} : QStringList{"reboot"});
}

bool isToReboot(const Node& node)
{
    return node.has("REBOOT_REQUESTED") || node.has("REBOOT_ISSUED");
}

bool isTakenOut(const Node& node)
{
    return node.state == u"DOWN" || node.has("DRAIN") || node.has("FAIL");
}

// It is one field, as its parts mean something only together.
QJsonObject stateOfNode(const Node& node)
{
    const QString drain = node.has("DRAIN") ? "DRAIN" : (node.has("FAIL") ? "FAIL" : "");
    const QJsonObject service{
        {"down", node.state == u"DOWN"},
        {"drain", drain},
        {"reason", isTakenOut(node) ? node.reason : QString()},
        {"reboot", isToReboot(node)},
        {"next", isToReboot(node) ? textOf(Fields(node.record)["NextState"]) : QString()}};
    return {{"service", service}};
}

States readNodes(Slurm& slurm, const QStringList& names)
{
    const QSet<QString> wanted(names.begin(), names.end());
    States states;
    for (const Node& node : slurm.read(queries::nodes())) {
        if (wanted.contains(node.name)) {
            states[node.name] = stateOfNode(node);
        }
    }
    return states;
}

QList<QStringList> restoreNodes(QList<Restoration>& restorations, Slurm& slurm)
{
    Progress toItsEnd;
    const SharedSnapshot now = slurm.snapshot(toItsEnd, {&queries::nodes(), &queries::jobs()});
    restorations.removeIf([&](const Restoration& one) {
        const Node* node = now->node(one.target);
        return node == nullptr || node->has("REBOOT_ISSUED") || wouldLoseJobsByDrain(*node);
    });
    QSet<QString> busy;
    for (const Job& job : now->jobs) {
        for (const QString& name : job.nodeNames()) {
            busy << name;
        }
    }

    QMap<ServiceSteps, QStringList> alike;
    for (Restoration& one : restorations) {
        QJsonObject wanted = one.wanted.value("service").toObject();
        const Node& node = *now->node(one.target);
        // Setting it down again would end the jobs that it has got since.
        if (wanted["down"].toBool() && node.state != u"DOWN" &&
            (node.cpusAllocated > 0 || busy.contains(node.name))) {
            wanted["down"] = false;
            wanted["drain"] = "DRAIN";
            one.wanted["service"] = wanted;
        }
        alike[stepsBetween(one.now.value("service").toObject(), wanted)] << one.target;
    }
    return commandsOfSteps(alike);
}

} // namespace hpcdeck::slurm
