#include "services/maintenance/node_turn.h"

#include "services/core/text.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/actions/node_states.h"
#include "services/slurm/queries/config.h"
#include "services/slurm/records.h"
#include "services/slurm/runs/run.h"
#include "services/workflows/act.h"

namespace hpcdeck::maintenance {
namespace {

constexpr auto rollsReason = "rolling maintenance";

QString reservationOf(const slurm::Node& node)
{
    return "hpcdeck_roll_" + node.name;
}

bool isReserved(const slurm::Node& node, const slurm::Snapshot& now)
{
    return std::any_of(now.reservations.begin(), now.reservations.end(),
                       [&](const slurm::Reservation& one) { return one.name == reservationOf(node); });
}

QString bootTimeOf(const slurm::Node& node)
{
    return slurm::textOf(slurm::Fields(node.record)["BootTime"]);
}

bool isEmpty(const slurm::Node& node, const slurm::Snapshot& now)
{
    return node.cpusAllocated == 0 && !node.has("COMPLETING") && slurm::jobsOn({node.name}, now).isEmpty();
}

void fail(NodeTurn& turn, const QString& cause)
{
    turn.failure = cause;
    turn.phase = "returning";
}

QList<QString> wordsOfReply(const slurm::Reply& reply)
{
    return QString::fromUtf8(reply.text).simplified().split(' ', Qt::SkipEmptyParts);
}

// What one of Slurm's programs prints for the login itself, without sudo.
QStringList wordsFrom(slurm::Slurm& slurm, const QString& program, const QStringList& arguments)
{
    return slurm.read(
        slurm::QueryOf<QString>({.name = "checks", .program = program, .options = arguments}, wordsOfReply));
}

} // namespace

void NodeSteps::perform(const QList<QStringList>& commands)
{
    for (const QStringList& words : workflows::commandsFor(commands, m_cluster)) {
        m_shells.slurm().perform(words, m_progress);
    }
}

void NodeSteps::enterNextPhase(NodeTurn& turn) const
{
    QStringList phases{"draining", "command", "rebooting", "checking", "returning"};
    phases.removeAll(m_roll.command.isEmpty() ? "command" : "");
    phases.removeAll(m_roll.reboot ? "" : "rebooting");
    turn.phase = phases[phases.indexOf(turn.phase) + 1];
    turn.phaseBegan = QDateTime::currentDateTimeUtc();
}

bool NodeSteps::advance(const QString& name, NodeTurn& turn, const slurm::Snapshot& now)
{
    const slurm::Node* node = now.node(name);
    if (node == nullptr) {
        fail(turn, "Slurm no longer has it");
        return true;
    }
    const bool isLate = turn.phaseBegan.secsTo(QDateTime::currentDateTimeUtc()) > m_roll.timeoutSeconds;
    const QString phase = turn.phase;
    if (phase == "draining") {
        drain(*node, turn, now);
    } else if (phase == "rebooting") {
        reboot(*node, turn);
    } else if (phase == "checking" && commandFor(turn).isEmpty()) {
        checkByJob(*node, turn, now);
    } else if (phase == "returning") {
        giveBack(*node, turn, now);
        return true;
    }
    if (isLate && turn.phase == phase && phase != "draining" && commandFor(turn).isEmpty()) {
        fail(turn, (phase == "rebooting" ? "it was not back after " : "its check had not ended after ") +
                       duration(m_roll.timeoutSeconds));
    }
    return false;
}

void NodeSteps::drain(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now)
{
    if (!node.has("DRAIN")) {
        perform(slurm::updateNodes({node.name}, "DRAIN",
                                   turn.ownReason.isEmpty() ? rollsReason : turn.ownReason));
    } else if (isEmpty(node, now)) {
        turn.bootedAt = bootTimeOf(node);
        enterNextPhase(turn);
    }
}

QString NodeSteps::commandFor(const NodeTurn& turn) const
{
    if (turn.phase == "command") {
        return m_roll.command;
    }
    return turn.phase == "checking" && m_roll.hasLogin ? m_roll.check : QString();
}

void NodeSteps::takeAnswer(const NodeAnswer& answer, NodeTurn& turn) const
{
    if (answer.ok()) {
        enterNextPhase(turn);
    } else {
        fail(turn,
             (turn.phase == "command" ? "its command failed, " : "its check failed, ") + answer.failure());
    }
}

void NodeSteps::reboot(const slurm::Node& node, NodeTurn& turn)
{
    if (slurm::isToReboot(node)) {
        return;
    }
    if (!bootTimeOf(node).isEmpty() && bootTimeOf(node) != turn.bootedAt) {
        if (!node.has("NOT_RESPONDING")) {
            enterNextPhase(turn);
        }
        return;
    }
    // It is on its way, and Slurm has given up waiting or was not asked.
    if (turn.isRebootOrdered) {
        return;
    }
    if (!slurm::queries::valueOf("RebootProgram", m_shells.slurm().read(slurm::queries::config()))
             .isEmpty()) {
        perform(slurm::rebootCommands({node.name}, {"reboot"}));
    } else if (const NodeAnswer answer =
                   m_shells.run({node.name}, "sudo -n setsid -f sh -c 'sleep 1; reboot' >/dev/null", {})
                       .first();
               !answer.ok()) {
        fail(turn, "it could not be rebooted, " + answer.failure());
    }
    turn.isRebootOrdered = true;
}

QString NodeSteps::submitCheck(const slurm::Node& node, const slurm::Snapshot& now)
{
    QStringList partitions = node.partitions;
    partitions.removeIf([&](const QString& name) {
        return now.partition(name) == nullptr || now.partition(name)->state != u"UP";
    });
    const QString script = m_roll.check.isEmpty() ? "srun hostname" : m_roll.check;
    QStringList arguments{"--parsable",
                          "--job-name=hpcdeck-check",
                          "--no-requeue",
                          "--nodelist=" + node.name,
                          "--reservation=" + reservationOf(node),
                          "--chdir=/",
                          "--output=/dev/null",
                          "--time=" + QString::number(std::min(m_roll.timeoutSeconds / 60 + 1, 10)),
                          "--wrap=" + script};
    if (!partitions.isEmpty()) {
        arguments << "--partition=" + partitions.first();
    }
    return wordsFrom(m_shells.slurm(), "sbatch", arguments).value(0).section(';', 0, 0);
}

// A drained node runs no job, so it is resumed inside a reservation that only this login may use.
void NodeSteps::checkByJob(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now)
{
    if (!isReserved(node, now)) {
        const QString login = wordsFrom(m_shells.slurm(), "id", {"-un"}).value(0);
        perform(
            {{"scontrol", "create", "ReservationName=" + reservationOf(node), "Nodes=" + node.name,
              "StartTime=now", "Duration=UNLIMITED", "Users=" + login, "Flags=MAINT,IGNORE_JOBS,OVERLAP"}});
    } else if (turn.checkJob.isEmpty() && slurm::isTakenOut(node)) {
        perform(slurm::updateNodes({node.name}, "RESUME"));
    } else if (turn.checkJob.isEmpty()) {
        turn.checkJob = node.has("NOT_RESPONDING") ? QString() : submitCheck(node, now);
    } else if (slurm::isTakenOut(node)) {
        fail(turn, "Slurm took it out during its check: " + node.reason.simplified().left(100));
    } else {
        // Slurm forgets a job some minutes after its end, as it may while a roll is paused.
        const QStringList job = wordsFrom(
            m_shells.slurm(), "sh",
            {"-c",
             R"(squeue -h -t all -j "$0" -O State:30,exit_code:12 2>/dev/null || scontrol ping >/dev/null)",
             turn.checkJob});
        const QString state = job.value(0);
        if (job.isEmpty()) {
            turn.checkJob.clear();
        } else if (state == "COMPLETED") {
            enterNextPhase(turn);
        } else if (!QStringList{"PENDING", "CONFIGURING", "RUNNING", "COMPLETING"}.contains(state)) {
            const int exitCode = slurm::Exit::in(job.value(1).toStdString()).code;
            fail(turn, "its check failed, " +
                           (exitCode > 0 ? QString("exit code %1").arg(exitCode) : state.toLower()) +
                           " of job " + turn.checkJob);
        }
    }
}

void NodeSteps::giveBack(const slurm::Node& node, const NodeTurn& turn, const slurm::Snapshot& now)
{
    const QString reason = turn.failure.isEmpty() ? turn.ownReason : rollsReason + (": " + turn.failure);
    // Before the reservation goes, or a job could start there.
    if (!reason.isEmpty()) {
        perform(slurm::updateNodes({node.name}, "DRAIN", printable(reason)));
    }
    if (node.has("REBOOT_REQUESTED") && turn.isRebootOrdered) {
        perform(slurm::rebootCommands({node.name}, {"cancel_reboot"}));
    }
    if (isReserved(node, now)) {
        perform({{"scancel", "--reservation=" + reservationOf(node)}});
        perform({{"scontrol", "delete", "ReservationName=" + reservationOf(node)}});
    }
    // One that someone has drained meanwhile, for a reason of theirs, stays so.
    const bool isOutForUs =
        node.reason.startsWith(rollsReason) || (turn.isRebootOrdered && node.state == u"DOWN");
    if (reason.isEmpty() && slurm::isTakenOut(node) && isOutForUs) {
        perform(slurm::updateNodes({node.name}, "RESUME"));
    }
}

} // namespace hpcdeck::maintenance
