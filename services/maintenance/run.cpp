#include "services/maintenance/run.h"

#include "services/core/text.h"
#include "services/maintenance/kept_awake.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/cloud_refusal.h"
#include "services/slurm/host_list.h"
#include "services/workflows/act.h"
#include "services/workflows/shell.h"

#include <QRegularExpression>

namespace hpcdeck::maintenance {
namespace {

// Returns why each of those that is still off is so.
QMap<QString, QString> awaitAwake(const QStringList& nodes, KeptAwake& awake, const Cluster& cluster,
                                  NodeShells& shells, Progress& progress)
{
    const QDeadlineTimer deadline(std::chrono::minutes(20));
    QMap<QString, QString> causes;
    for (QStringList left = nodes; !left.isEmpty();) {
        awake.keep(nodes);
        const slurm::SharedSnapshot now = shells.slurm().snapshot(progress, {&slurm::queries::nodes()});
        left = sleepingOf(left, cluster, *now);
        left.removeIf([&](const QString& name) {
            const slurm::Node& node = *now->node(name);
            const QString hold = slurm::isTakenOut(node) ? slurm::powerHoldIn(node.reason) : QString();
            // The budget keeps jobs from it, and no operator.
            const bool isRefused = hold.contains("next try") || hold.contains("halted");
            if (isRefused || deadline.hasExpired()) {
                causes[name] = isRefused ? "It is off: " + hold + '.' : "It has not started in 20 minutes.";
            }
            return causes.contains(name);
        });
        progress.pause(std::chrono::milliseconds(left.isEmpty() ? 0 : 500));
    }
    return causes;
}

// Returns why each of those that stay off does so.
QMap<QString, QString> wake(const RunRequest& request, KeptAwake& awake, const Cluster& cluster,
                            NodeShells& shells, Progress& progress)
{
    const QStringList sleeping =
        sleepingOf(request.nodes, cluster, *shells.slurm().snapshot(progress, {&slurm::queries::nodes()}));
    Question offer{.title = "Wake " + counted(sleeping.size(), "node") + " for the command?"};
    offerToWake(sleeping, offer);
    QMap<QString, QString> causes;
    QStringList wanted = request.nodes;
    if (!sleeping.isEmpty() && (!request.wakes || progress.choose(offer) == leaveAsleep)) {
        for (const QString& node : sleeping) {
            causes[node] = "It is off.";
            wanted.removeAll(node);
        }
    } else if (!sleeping.isEmpty()) {
        progress.step("Waking " + slurm::briefHostList(sleeping));
    }
    causes.insert(awaitAwake(wanted, awake, cluster, shells, progress));
    return causes;
}

QList<NodeAnswer> answersTo(const RunRequest& request, const Cluster& cluster, Services& services,
                            Progress& progress)
{
    NodeShells shells(cluster, services, progress);
    const qsizetype turns = request.nodes.size() / request.limits.fanOut + 1;
    KeptAwake awake(cluster, shells, request.limits.time * turns);
    QMap<QString, QString> off;
    if (std::ranges::any_of(request.nodes,
                            [&](const QString& node) { return cluster.deployment.spec.isElastic(node); })) {
        try {
            off = wake(request, awake, cluster, shells, progress);
        } catch (const Error& error) {
            // Then nothing switches the nodes, and the command may be the cure.
            if (error.topic() != Error::Topic::Controller) {
                throw;
            }
        }
    }
    QStringList on = request.nodes;
    on.removeIf([&](const QString& node) { return off.contains(node); });
    QList<NodeAnswer> answers =
        on.isEmpty() ? QList<NodeAnswer>() : shells.run(on, request.command, request.limits);
    for (auto it = off.cbegin(); it != off.cend(); ++it) {
        answers << NodeAnswer{.node = it.key(), .output = it.value().toUtf8()};
    }
    return answers;
}

} // namespace

QList<LikeAnswers> folded(const QList<NodeAnswer>& answers)
{
    QList<LikeAnswers> groups;
    QHash<QByteArray, qsizetype> known;
    for (const NodeAnswer& answer : answers) {
        // Nodes that are not reached for the same cause differ in their names.
        QByteArray output = answer.output;
        if (!answer.exitCode) {
            output = answer.text()
                         .replace(QRegularExpression("\\b" + QRegularExpression::escape(answer.node) + "\\b"),
                                  "NODE")
                         .toUtf8();
        }
        const QByteArray key =
            QByteArray::number(answer.exitCode.value_or(-1)) + (answer.isCut ? '+' : ' ') + output;
        if (known.contains(key)) {
            groups[known[key]].answer.output = output;
        } else {
            known[key] = groups.size();
            groups << LikeAnswers{{}, answer};
        }
        groups[known[key]].nodes << answer.node;
    }
    std::stable_sort(groups.begin(), groups.end(), [](const LikeAnswers& a, const LikeAnswers& b) {
        return a.nodes.size() > b.nodes.size();
    });
    return groups;
}

QString textOf(const QList<LikeAnswers>& groups)
{
    QStringList lines;
    for (const auto& [nodes, answer] : groups) {
        QString heading = "--- " + slurm::foldHostList(nodes) + " (" + counted(nodes.size(), "node") + ')';
        if (!answer.exitCode) {
            heading += ": not reached";
        } else if (!answer.ok()) {
            heading += answer.timedOut ? ": out of time" : QString(": exit code %1").arg(*answer.exitCode);
        }
        lines << heading;
        if (const QString text = answer.text(); !text.isEmpty()) {
            lines << printableLines(text.endsWith('\n') ? text.chopped(1) : text);
        }
        if (answer.isCut) {
            lines << QString("(cut at %1 KiB)").arg(RunLimits::mostOutput >> 10);
        }
    }
    return lines.join('\n');
}

QList<LikeAnswers> runOnNodes(const RunRequest& request, Services& services, Progress& progress)
{
    constexpr qsizetype longestCommand = 16'000;
    if (request.command.trimmed().isEmpty() || request.command.size() > longestCommand) {
        throw Error::input("Give a command, of at most 16,000 characters.", {},
                           "It follows --, as in `-- uname -r`.");
    }
    const Cluster cluster = services.store.cluster(request.cluster);
    workflows::requireActions(cluster);
    const QString detail =
        slurm::briefHostList(request.nodes, 200) + ": " + workflows::journalNameOf(request.command);
    QList<LikeAnswers> groups;
    try {
        services.journal.act({.cluster = cluster.name, .operation = "run", .detail = detail}, [&] {
            groups = folded(answersTo(request, cluster, services, progress));
            const auto hasFailed = [](const LikeAnswers& group) { return !group.answer.ok(); };
            if (std::any_of(groups.begin(), groups.end(), hasFailed)) {
                throw Error("It did not succeed on every node.", {}, {});
            }
        });
    } catch (const Error&) {
        // That failure is the answers' to tell.
        if (groups.isEmpty()) {
            throw;
        }
    }
    return groups;
}

} // namespace hpcdeck::maintenance
