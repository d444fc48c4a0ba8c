#include "services/maintenance/node_turn.h"

#include "services/core/text.h"
#include "services/slurm/actions/drains.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/queries/config.h"
#include "services/slurm/records.h"
#include "services/slurm/runs/run.h"
#include "services/slurm/values.h"
#include "services/workflows/act.h"

namespace hpcdeck::maintenance {
namespace {

QString reservationOf(const slurm::Node& node)
{
    return "hpcdeck_roll_" + node.name;
}

bool isReserved(const slurm::Node& node, const slurm::Snapshot& now)
{
    return std::any_of(now.reservations.begin(), now.reservations.end(),
                       [&](const slurm::Reservation& one) { return one.name == reservationOf(node); });
}

QDateTime bootTimeOf(const slurm::Node& node)
{
    return slurm::slurmTime(slurm::Fields(node.record)["BootTime"]);
}

bool isEmpty(const slurm::Node& node, const slurm::Snapshot& now)
{
    return node.cpusAllocated == 0 && !node.has("COMPLETING") && slurm::jobsOn({node.name}, now).isEmpty();
}

// A failure of an earlier roll is this one's to clear.
QString othersReasonOf(const slurm::Node& node)
{
    return slurm::splitRollFailure(slurm::reasonAsGiven(node.reason)).first;
}

// Anyone may drain or resume the node at any time.
void noteOthersDrain(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now)
{
    if (!slurm::isTakenOut(node)) {
        turn.othersReason = isReserved(node, now) ? turn.othersReason : QString();
    } else if (slurm::isOutFor(node, slurm::rollsReason)) {
        turn.othersReason = turn.othersReason == slurm::rollsReason ? turn.othersReason : QString();
    } else if (!slurm::isDownBySlurm(node)) {
        turn.othersReason = othersReasonOf(node);
    }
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

void NodeTurn::fail(const QString& cause)
{
    failure = cause;
    phase = "returning";
    phaseBegan = QDateTime::currentDateTimeUtc();
}

NodeTurn newTurn(const slurm::Node& node)
{
    return {.began = QDateTime::currentDateTimeUtc(),
            .othersReason = slurm::isTakenOut(node) ? othersReasonOf(node) : QString()};
}

void NodeSteps::perform(const QList<QStringList>& commands)
{
    for (const QStringList& words : workflows::commandsFor(commands, m_cluster)) {
        m_shells.slurm().perform(words, m_progress);
    }
}

bool NodeSteps::change(const slurm::Node& node, const slurm::ServiceSteps& steps, const slurm::Snapshot& now)
{
    const QList<QStringList> commands = slurm::commandsOfSteps({{steps, {node.name}}});
    const slurm::Slurm::Attempt attempt = m_shells.slurm().attemptIf(
        slurm::stillAsSeen({node.name}, now), workflows::commandsFor(commands, m_cluster));
    if (attempt.refusal) {
        attempt.refusal->raise();
    }
    return attempt.isSent;
}

void NodeSteps::enterNextPhase(NodeTurn& turn) const
{
    QStringList phases{"draining", "command", "rebooting", "checking", "returning"};
    phases.removeAll(m_roll.command.isEmpty() ? "command" : "");
    phases.removeAll(m_roll.reboot ? "" : "rebooting");
    turn.phase = phases[phases.indexOf(turn.phase) + 1];
    turn.phaseBegan = QDateTime::currentDateTimeUtc();
}

NodeSteps::Next NodeSteps::advance(const QString& name, NodeTurn& turn, const slurm::Snapshot& now)
{
    const slurm::Node* node = now.node(name);
    if (node == nullptr) {
        turn.fail("Slurm no longer has it");
        return Next::End;
    }
    noteOthersDrain(*node, turn, now);
    if (turn.phase == "returning") {
        if (giveBack(*node, turn, now)) {
            return Next::End;
        }
    } else if (turn.phase == "draining") {
        if (hold(*node, turn, now)) {
            enterNextPhase(turn);
        }
    } else if (turn.phase == "rebooting") {
        reboot(*node, turn, now);
    } else if (turn.phase == "checking" && node->has("INVALID_REG")) {
        turn.fail("it has fewer resources than Slurm's configuration says");
    } else if (commandFor(turn).isEmpty()) {
        checkByJob(*node, turn, now);
    } else {
        return hold(*node, turn, now) ? Next::RunCommand : Next::Wait;
    }
    failIfLate(*node, turn);
    return Next::Wait;
}

void NodeSteps::failIfLate(const slurm::Node& node, NodeTurn& turn) const
{
    constexpr qint64 timeToRespond = 120;
    const qint64 seconds = turn.phaseBegan.secsTo(QDateTime::currentDateTimeUtc());
    const bool isLateToWake =
        node.isAsleep() && turn.began.secsTo(QDateTime::currentDateTimeUtc()) > m_roll.timeoutSeconds;
    if (turn.phase != "returning" && isLateToWake) {
        turn.fail("it was powered down, and not up after " + duration(m_roll.timeoutSeconds));
    } else if (turn.phase == "rebooting" && seconds > m_roll.timeoutSeconds) {
        turn.fail("it was not back after " + duration(m_roll.timeoutSeconds));
    } else if (turn.phase == "checking" && seconds > m_roll.timeoutSeconds) {
        turn.fail("its check had not ended after " + duration(m_roll.timeoutSeconds));
    } else if (turn.phase == "returning" && turn.failure.isEmpty() &&
               seconds > timeToRespond + (slurm::isToReboot(node) ? m_roll.timeoutSeconds : 0)) {
        turn.fail("its slurmd does not respond");
    }
}

// Drains the node, and tells whether it is empty. Each step asks, as someone may have resumed it.
bool NodeSteps::hold(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now)
{
    const bool isOut = slurm::isTakenOut(node) && !slurm::isDownBySlurm(node);
    if (!isOut && !slurm::wouldLoseJobsByDrain(node)) {
        change(node, {{"DRAIN", turn.othersReason.isEmpty() ? slurm::rollsReason : turn.othersReason}}, now);
    }
    const bool isHeld = isOut && isEmpty(node, now) && !slurm::isToReboot(node) && !node.isAsleep();
    // The wait for jobs does not count against the step's time.
    if (isHeld != turn.phaseBegan.isValid()) {
        turn.phaseBegan = isHeld ? QDateTime::currentDateTimeUtc() : QDateTime();
    }
    return isHeld;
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
        turn.fail((turn.phase == "command" ? "its command failed, " : "its check failed, ") +
                  answer.failure());
    }
}

void NodeSteps::reboot(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now)
{
    const QDateTime boot = bootTimeOf(node);
    // A stored roll may lack the time of its order.
    const QDateTime from =
        turn.isRebootOrdered && !turn.rebootsFrom.isValid() ? turn.began : turn.rebootsFrom;
    if (from.isValid() && slurm::isToReboot(node)) {
        return;
    }
    if (from.isValid() && boot.isValid() && boot >= from) {
        if (!node.has("NOT_RESPONDING")) {
            enterNextPhase(turn);
        }
        return;
    }
    // A resume calls a reboot off. Otherwise it is on its way, and Slurm has given up waiting or was not
    // asked.
    turn.isRebootOrdered = turn.isRebootOrdered && slurm::isTakenOut(node);
    if (turn.isRebootOrdered || !hold(node, turn, now)) {
        return;
    }
    // Slurm works BootTime out from the uptime at each registration, so it moves by a second or two.
    constexpr qint64 bootTimeWobble = 3;
    if (from.isValid()) {
        orderReboot(node, turn, now);
    } else if (!boot.isValid() || boot.secsTo(now.clusterTime) > bootTimeWobble) {
        turn.rebootsFrom = now.clusterTime;
    }
}

void NodeSteps::orderReboot(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now)
{
    if (slurm::queries::valueOf("RebootProgram", m_shells.slurm().read(slurm::queries::config())).isEmpty()) {
        const NodeAnswer answer =
            m_shells.run({node.name}, "sudo -n setsid -f sh -c 'sleep 1; reboot' >/dev/null", {}).first();
        if (!answer.ok()) {
            turn.fail("it could not be rebooted, " + answer.failure());
        }
        turn.isRebootOrdered = true;
        return;
    }
    // Slurm sends the order once, and the command may just have restarted slurmd.
    if (!m_roll.command.isEmpty()) {
        m_shells.run({node.name}, "until ! command -v scontrol || scontrol show slurmd; do sleep 0.2; done",
                     {.time = std::chrono::seconds(20)});
    }
    turn.isRebootOrdered = change(node, slurm::stepsOfRebootToStayOut(node), now);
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
    if (turn.checkJob.isEmpty() && !turn.othersReason.isEmpty()) {
        // Someone else's drain is not lifted, not even for a moment.
        if (node.isRegistered() && !slurm::isToReboot(node)) {
            turn.isUnchecked = true;
            enterNextPhase(turn);
        }
    } else if (!isReserved(node, now)) {
        if (!hold(node, turn, now)) {
            return;
        }
        const QString login = wordsFrom(m_shells.slurm(), "id", {"-un"}).value(0);
        perform(
            {{"scontrol", "create", "ReservationName=" + reservationOf(node), "Nodes=" + node.name,
              "StartTime=now", "Duration=UNLIMITED", "Users=" + login, "Flags=MAINT,IGNORE_JOBS,OVERLAP"}});
    } else if (turn.checkJob.isEmpty() && slurm::isTakenOut(node)) {
        if (!slurm::isToReboot(node)) {
            change(node, {{"RESUME", {}}}, now);
        }
    } else if (turn.checkJob.isEmpty()) {
        turn.checkJob = node.has("NOT_RESPONDING") ? QString() : submitCheck(node, now);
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
        } else if (state == "PENDING" && !turn.othersReason.isEmpty()) {
            turn.isUnchecked = true;
            enterNextPhase(turn);
        } else if (state == "PENDING" && slurm::isTakenOut(node)) {
            turn.fail("Slurm took it out during its check: " + node.reason.simplified().left(100));
        } else if (!QStringList{"PENDING", "CONFIGURING", "RUNNING", "COMPLETING"}.contains(state)) {
            const int exitCode = slurm::Exit::in(job.value(1).toStdString()).code;
            turn.fail("its check failed, " +
                      (exitCode > 0 ? QString("exit code %1").arg(exitCode) : state.toLower()) + " of job " +
                      turn.checkJob);
        }
    }
}

bool NodeSteps::undrain(const QString& name, const NodeTurn& turn, const slurm::Snapshot& now)
{
    const slurm::Node* node = now.node(name);
    if (node == nullptr || !slurm::isOutFor(*node, slurm::rollsReason) ||
        turn.othersReason == slurm::rollsReason) {
        return true;
    }
    slurm::ServiceSteps steps{{"RESUME", {}}};
    // That would call off a reboot that someone else has ordered.
    if (node->has("REBOOT_REQUESTED")) {
        steps << QStringList{"reboot"};
    }
    return change(*node, steps, now);
}

// One step at a time. True once Slurm shows the node in service, or out for another's reason or the failure.
bool NodeSteps::giveBack(const slurm::Node& node, NodeTurn& turn, const slurm::Snapshot& now)
{
    const QString reason = slurm::joinRollFailure(turn.othersReason, printable(turn.failure));
    if (!turn.failure.isEmpty() && turn.isRebootOrdered && node.has("REBOOT_REQUESTED")) {
        // The cancel may undrain it.
        turn.isRebootOrdered = !change(node, {{"cancel_reboot"}, {"DRAIN", reason}}, now);
        return false;
    }
    // Before the reservation goes, or a job could start there.
    if (!reason.isEmpty() && !slurm::isOutFor(node, reason)) {
        change(node, {{"DRAIN", reason}}, now);
        return false;
    }
    if (isReserved(node, now)) {
        perform({{"scancel", "--reservation=" + reservationOf(node)}});
        perform({{"scontrol", "delete", "ReservationName=" + reservationOf(node)}});
    }
    if (!reason.isEmpty()) {
        return true;
    }
    if (slurm::isTakenOut(node) && !slurm::isToReboot(node)) {
        change(node, {{"RESUME", {}}}, now);
    }
    return !slurm::isTakenOut(node) && node.isRegistered();
}

} // namespace hpcdeck::maintenance
