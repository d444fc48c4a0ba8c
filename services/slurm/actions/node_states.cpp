#include "services/slurm/actions/node_states.h"

#include "services/slurm/host_list.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/records.h"

namespace hpcdeck::slurm {
namespace {

// Each step is a state and a reason.
QList<QStringList> stepsBetween(const QJsonObject& now, const QJsonObject& wanted)
{
    const QString reason = wanted["reason"].toString();
    const bool staysDown = wanted["down"].toBool();
    const bool loses = (now["down"].toBool() && !staysDown) ||
                       (!now["drain"].toString().isEmpty() && now["drain"] != wanted["drain"]);
    QList<QStringList> steps;
    if (now["reboot"].toBool() && !wanted["reboot"].toBool()) {
        steps << QStringList{"cancel_reboot", {}};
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
    if (wanted["reboot"].toBool() && (loses || !now["reboot"].toBool())) {
        steps << QStringList{"reboot", wanted["next"].toString()};
    }
    return steps;
}

QList<QStringList> commandsOfStep(const QStringList& step, const QStringList& nodes)
{
    if (step[0] == "cancel_reboot") {
        return rebootCommands(nodes, {"cancel_reboot"});
    }
    if (step[0] == "reboot") {
        return rebootCommands(nodes, step[1].isEmpty() ? QStringList{"reboot"}
                                                       : QStringList{"reboot", "NextState=" + step[1]});
    }
    return updateNodes(nodes, step[0], step[1]);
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
        commands << QStringList{"scontrol", "update", "NodeName=" + hostListOf(batch), "State=" + state};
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
    // Setting a node down again would end the jobs that it has got since.
    QSet<QString> busy;
    for (const Node& node : slurm.read(queries::nodes())) {
        if (node.cpusAllocated > 0) {
            busy << node.name;
        }
    }
    restorations.removeIf([&](const Restoration& node) {
        return busy.contains(node.target) && std::as_const(node.wanted)["service"]["down"].toBool();
    });

    QMap<QList<QStringList>, QStringList> alike;
    for (const Restoration& node : std::as_const(restorations)) {
        alike[stepsBetween(node.now["service"].toObject(), node.wanted["service"].toObject())] << node.target;
    }
    QList<QStringList> commands;
    for (auto it = alike.cbegin(); it != alike.cend(); ++it) {
        for (const QStringList& step : it.key()) {
            commands << commandsOfStep(step, it.value());
        }
    }
    return commands;
}

} // namespace hpcdeck::slurm
