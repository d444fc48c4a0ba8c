#include "services/slurm/actions/drains.h"

#include "services/core/text.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/cloud_refusal.h"
#include "services/slurm/records.h"

#include <QCryptographicHash>
#include <QRegularExpression>

namespace hpcdeck::slurm {
namespace {

// These two make the same lines of a node: one from scontrol on the cluster, and one from a snapshot.
constexpr auto serviceLinesScript = R"sh(awk '/^NodeName=/ { node = $1 }
  /^   State=/ { print node, ($1 ~ /=DOWN/) ($1 ~ /DRAIN|FAIL/) ($1 ~ /REBOOT/) ($1 ~ /POWERING_UP/) }
  /^   Reason=/ { sub(/ +$/, ""); print node $0 }')sh";

QByteArrayList serviceLinesOf(const Node& node)
{
    const QByteArray name = "NodeName=" + node.name.toUtf8();
    QByteArrayList lines;
    for (const QByteArray& line : node.record.toByteArray().split('\n')) {
        if (line.startsWith("   State=")) {
            const QByteArray state = line.trimmed().split(' ').first();
            const auto digit = [](bool isSo) { return isSo ? '1' : '0'; };
            lines << name + ' ' + digit(state.contains("=DOWN")) +
                         digit(state.contains("DRAIN") || state.contains("FAIL")) +
                         digit(state.contains("REBOOT")) + digit(state.contains("POWERING_UP"));
        } else if (line.startsWith("   Reason=")) {
            lines << name + "   " + line.trimmed();
        }
    }
    return lines;
}

QList<QString> linesOfReply(const Reply& reply)
{
    return QString::fromUtf8(reply.text).split('\n', Qt::SkipEmptyParts);
}

void updateThose(Slurm& slurm, const QStringList& nodes, const std::function<bool(const Node&)>& isMeant,
                 const QString& state, const QString& reason)
{
    if (nodes.isEmpty()) {
        return;
    }
    for (int tries = 0; tries < Slurm::mostLooks; ++tries) {
        Progress toItsEnd;
        const SharedSnapshot now = slurm.snapshot(toItsEnd, {&queries::nodes()});
        QStringList meant = nodes;
        meant.removeIf(
            [&](const QString& name) { return now->node(name) == nullptr || !isMeant(*now->node(name)); });
        if (meant.isEmpty()) {
            return;
        }
        QList<QStringList> commands = updateNodes(meant, state, reason);
        for (QStringList& words : commands) {
            words = QStringList{"sudo", "-n"} + words;
        }
        const Slurm::Attempt attempt = slurm.attemptIf(stillAsSeen(meant, *now), commands);
        if (attempt.refusal) {
            attempt.refusal->raise();
        }
        if (attempt.isSent) {
            return;
        }
    }
    throw nodesKeepChanging();
}

} // namespace

QString reasonAsGiven(const QString& reason)
{
    static const QRegularExpression appended(
        R"(( : (reboot (issued|complete|timed out)|Not responding))+\z)");
    return QString(reason).remove(appended);
}

bool isOutFor(const Node& node, const QString& reason)
{
    return isTakenOut(node) && reasonAsGiven(node.reason).simplified() == reasonAsGiven(reason).simplified();
}

bool isDownBySlurm(const Node& node)
{
    // Slurm 24.11 keeps the reason of a node that was resumed, and appends to it. rejoin.sh writes "Resumed".
    static const QStringList reasons{"Node unexpectedly rebooted", "Resumed",       "Reboot ASAP",
                                     "reboot requested",           "reboot issued", "reboot timed out"};
    return node.state == u"DOWN" && !node.has("DRAIN") && !node.has("FAIL") &&
           (node.reason.endsWith("Not responding") || reasons.contains(reasonAsGiven(node.reason)));
}

bool isResumedByReboot(const Node& node)
{
    const QString next = isToReboot(node) ? textOf(Fields(node.record)["NextState"]) : QString();
    return !next.isEmpty() && !next.startsWith("DOWN");
}

bool isOutForAWhile(const Node& node)
{
    // The last is controller.sh's.
    const QString reason = reasonAsGiven(node.reason);
    return isResumedByReboot(node) || reason.endsWith(" by hpcdeck") || reason == rollsReason ||
           !powerHoldIn(reason).isEmpty() || reason == "job settings are being changed";
}

bool wouldLoseJobsByDrain(const Node& node)
{
    return node.cpusAllocated > 0 && (node.has("POWERING_UP") || node.has("POWERED_DOWN"));
}

QString joinRollFailure(const QString& reason, const QString& failure)
{
    if (failure.isEmpty()) {
        return reason;
    }
    return (reason.isEmpty() ? QString() : reason + "; ") + rollsReason + ": " + failure;
}

std::pair<QString, QString> splitRollFailure(const QString& reason)
{
    // Each of a roll's causes starts with one of these words, and what an operator types is unlikely to.
    static const QRegularExpression failure(
        R"((?:\A|; )rolling maintenance: ((?:its?|given up|Slurm) .*)\z)");
    const QRegularExpressionMatch match = failure.match(reason);
    if (!match.hasMatch()) {
        return {reason, {}};
    }
    return {reason.first(match.capturedStart()), match.captured(1)};
}

const QueryOf<QString>& selfResumingNodes()
{
    static const QueryOf<QString> query(
        {.name = "rejoin", .program = "grep", .options = {"-ls", rebootMark, "/etc/hpc/rejoin.sh"}},
        linesOfReply);
    return query;
}

QString stillAsSeen(const QStringList& nodes, const Snapshot& seen)
{
    QStringList known = nodes;
    known.removeIf([&](const QString& name) { return seen.node(name) == nullptr; });
    known.removeDuplicates();
    if (known.isEmpty()) {
        return "true";
    }
    QByteArrayList lines;
    for (const QString& name : std::as_const(known)) {
        lines << serviceLinesOf(*seen.node(name));
    }
    std::sort(lines.begin(), lines.end());
    const QByteArray digest =
        QCryptographicHash::hash(lines.join('\n') + '\n', QCryptographicHash::Sha256).toHex();
    QString looks;
    for (const QStringList& batch : inBatches(known, nodesPerCommand)) {
        looks += "within \"$limit\" scontrol -a show node " + shellQuote(hostListOf(batch)) + "; ";
    }
    return "{ " + looks + "} | " + serviceLinesScript + " | sort | sha256sum | grep -q " + digest;
}

Error nodesKeepChanging()
{
    return {"The nodes' states kept changing while hpcdeck checked them.",
            "Someone else is draining or resuming them.", "Try again."};
}

void drainInService(Slurm& slurm, const QStringList& nodes, const QString& reason)
{
    const auto isMeant = [](const Node& node) { return !isTakenOut(node) && !wouldLoseJobsByDrain(node); };
    updateThose(slurm, nodes, isMeant, "DRAIN", reason);
}

void resumeOwn(Slurm& slurm, const QStringList& nodes, const QStringList& reasons)
{
    const auto isOwn = [&](const Node& node) {
        return isTakenOut(node) && reasons.contains(reasonAsGiven(node.reason));
    };
    updateThose(slurm, nodes, isOwn, "RESUME", {});
}

} // namespace hpcdeck::slurm
