#include "services/maintenance/run.h"

#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "services/workflows/act.h"
#include "services/workflows/shell.h"

#include <QRegularExpression>

namespace hpcdeck::maintenance {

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
            groups = folded(
                NodeShells(cluster, services, progress).run(request.nodes, request.command, request.limits));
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
