#include "services/maintenance/roller.h"

#include "services/core/record.h"
#include "services/core/text.h"
#include "services/slurm/actions/drains.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/essential.h"

#include <QFile>

namespace hpcdeck::maintenance {
namespace {

// When each node that has jobs will be empty, by their limits.
QHash<QString, QDateTime> whenEmpty(const slurm::Snapshot& now)
{
    QHash<QString, QDateTime> ends;
    for (const slurm::Job& job : now.jobs) {
        for (const QString& node : job.nodeNames()) {
            ends[node] = std::max(ends.value(node, now.clusterTime),
                                  job.end.isValid() ? job.end : now.clusterTime.addYears(1));
        }
    }
    return ends;
}

// Empty where it can be rolled.
QString whySkipped(const slurm::Node* node, bool canBeWoken)
{
    if (node == nullptr) {
        return "Slurm does not have it";
    }
    const slurm::Condition condition = node->condition;
    if (node->isAsleep() && condition != slurm::Condition::Down) {
        return canBeWoken ? "" : node->has("POWERING_UP") ? "it is powering up" : "it is powered down";
    }
    const bool isAway = condition == slurm::Condition::Down || condition == slurm::Condition::Rebooting ||
                        node->state == u"FUTURE";
    return isAway ? "it is " + slurm::nameOf(condition) : QString();
}

} // namespace

QString pauseFileOf(const QString& cluster)
{
    return store::rollLockOf(cluster) + ".pause";
}

Roller::Roller(Cluster cluster, NodeShells& shells, Services& services, Progress& progress)
    : m_cluster(std::move(cluster)), m_roll(m_cluster.roll), m_shells(shells), m_services(services),
      m_progress(progress), m_steps(m_cluster, shells, m_unhurried),
      m_awake(m_cluster, shells, std::chrono::seconds(m_roll.timeoutSeconds)),
      m_waiting(slurm::hostsIn(m_roll.waiting)), m_done(slurm::hostsIn(m_roll.done))
{
}

store::Roll Roller::run()
{
    using namespace std::chrono_literals;
    QList<Change> changes;
    for (const QString& node : m_roll.working.keys() + m_waiting) {
        changes << Change{node, Change::Action::Change, node};
    }
    m_progress.applying(changes);
    // The time that it stood still is not held against a node.
    for (const QString& node : m_roll.working.keys()) {
        NodeTurn turn = turnOf(node);
        turn.phaseBegan = QDateTime::currentDateTimeUtc();
        m_roll.working[node] = toJson(turn);
        m_progress.resource({node});
    }

    QDeadlineTimer patience(10min);
    QString warned;
    try {
        // It looks soon after anything has happened, and less often for as long as nothing does.
        for (std::chrono::milliseconds pause = 250ms;; m_progress.pause(pause)) {
            try {
                if (!takeStep()) {
                    return m_roll;
                }
                patience.setRemainingTime(10min);
            } catch (const Error& error) {
                if (error.kind() == Error::Kind::Cancelled || error.isFinal() || patience.hasExpired()) {
                    throw;
                }
                if (std::exchange(warned, error.summary()) != error.summary()) {
                    m_progress.warn(error.cause() + " The roll keeps trying for ten minutes.");
                }
            }
            pause = std::exchange(m_hasMoved, false)
                        ? 250ms
                        : std::min<std::chrono::milliseconds>(pause * 5 / 4, 15s);
        }
    } catch (const Error& error) {
        if (error.kind() == Error::Kind::Cancelled) {
            giveBackDraining();
        }
        throw;
    }
}

slurm::SharedSnapshot Roller::look()
{
    m_shells.slurm().keepPrograms();
    return m_shells.slurm().snapshot(m_unhurried);
}

bool Roller::isStopping() const
{
    return m_failures >= m_roll.maxFailures || QFile::exists(pauseFileOf(m_cluster.name));
}

// False once there is nothing more to do.
bool Roller::takeStep()
{
    if (isStopping()) {
        giveBackDraining();
    }
    const slurm::SharedSnapshot now = look();
    if (!isStopping()) {
        takeNextNodes(*now);
    }
    m_awake.keep(m_roll.working.keys());
    const QStringList ready = advanceNodes(*now);
    report(*now);
    runCommand(ready);
    return !m_roll.working.isEmpty() || (!m_waiting.isEmpty() && !isStopping());
}

// Idle nodes go first, and then those that will be empty soonest.
void Roller::takeNextNodes(const slurm::Snapshot& now)
{
    if (m_roll.working.size() >= m_roll.batch || m_waiting.isEmpty()) {
        return;
    }
    const QHash<QString, QDateTime> ends = whenEmpty(now);
    std::stable_sort(m_waiting.begin(), m_waiting.end(), [&](const QString& a, const QString& b) {
        return ends.value(a, now.clusterTime.addSecs(-1)) < ends.value(b, now.clusterTime.addSecs(-1));
    });
    while (m_roll.working.size() < m_roll.batch && !m_waiting.isEmpty()) {
        const QString name = m_waiting.takeFirst();
        const slurm::Node* node = now.node(name);
        const bool canBeWoken = m_roll.wakes && m_cluster.deployment.spec.isElastic(name);
        if (const QString why = whySkipped(node, canBeWoken); !why.isEmpty()) {
            m_roll.skipped[name] = why;
            m_progress.warn(name + " is skipped: " + why + '.');
            continue;
        }
        m_roll.working[name] = toJson(newTurn(*node));
        m_progress.resource({name});
    }
    save();
}

// Returns those that are ready for a command of the operator's.
QStringList Roller::advanceNodes(const slurm::Snapshot& now)
{
    QStringList ready;
    for (const QString& node : m_roll.working.keys()) {
        NodeTurn turn = turnOf(node);
        NodeSteps::Next next = NodeSteps::Next::Wait;
        try {
            next = m_steps.advance(node, turn, now);
        } catch (const Error& error) {
            // Slurm's refusal of a step is that node's failure. A reservation cannot go until its job has
            // finished ending.
            const bool isRefusal = error.topic() != Error::Topic::Controller && m_shells.isConnected();
            if (!isRefusal || turn.phase == "draining" ||
                (turn.phase == "returning" && turn.phaseBegan.secsTo(QDateTime::currentDateTimeUtc()) > 60)) {
                throw;
            }
            if (turn.phase != "returning") {
                turn.fail("it failed while " + turn.phase + ": " + error.why().simplified().left(120));
            }
        }
        if (next == NodeSteps::Next::End) {
            endTurn(node, turn);
        } else if (toJson(turn) != m_roll.working.value(node)) {
            save(node, turn);
        }
        if (next == NodeSteps::Next::RunCommand) {
            ready << node;
        }
    }
    return ready;
}

// The nodes that wait for the same command get it together. It may take long, so the others get a new look.
void Roller::runCommand(QStringList nodes)
{
    if (nodes.isEmpty()) {
        return;
    }
    const QString command = m_steps.commandFor(turnOf(nodes.first()));
    nodes.removeIf([&](const QString& node) { return m_steps.commandFor(turnOf(node)) != command; });
    const RunLimits limits{.time = std::chrono::seconds(m_roll.timeoutSeconds)};
    for (const NodeAnswer& answer : m_shells.run(nodes, command, limits)) {
        NodeTurn turn = turnOf(answer.node);
        m_steps.takeAnswer(answer, turn);
        save(answer.node, turn);
    }
}

void Roller::giveBackDraining()
{
    QStringList draining = m_roll.working.keys();
    draining.removeIf([&](const QString& name) { return turnOf(name).phase != "draining"; });
    for (int looks = 0; !draining.isEmpty(); ++looks) {
        if (looks == slurm::Slurm::mostLooks) {
            throw slurm::nodesKeepChanging();
        }
        const slurm::SharedSnapshot now = look();
        for (const QString& name : std::exchange(draining, {})) {
            if (!m_steps.undrain(name, turnOf(name), *now)) {
                draining << name;
                continue;
            }
            m_roll.working.remove(name);
            m_waiting << name;
            save();
        }
    }
}

void Roller::giveUp()
{
    giveBackDraining();
    for (const QString& name : m_roll.working.keys()) {
        NodeTurn turn = turnOf(name);
        if (turn.phase != "returning") {
            turn.fail("given up at its " + (turn.phase == "command" ? turn.phase : turn.phase.chopped(3)));
        }
        turn.phaseBegan = QDateTime::currentDateTimeUtc();
        save(name, turn);
    }
    for (; !m_roll.working.isEmpty(); m_progress.pause(std::chrono::milliseconds(250))) {
        advanceNodes(*look());
    }
    m_waiting.clear();
    save();
}

void Roller::endTurn(const QString& node, const NodeTurn& turn)
{
    const qint64 seconds = turn.began.secsTo(QDateTime::currentDateTimeUtc());
    m_roll.working.remove(node);
    if (turn.failure.isEmpty()) {
        m_done << node;
        m_roll.secondsOfDone += seconds;
        if (!turn.othersReason.isEmpty()) {
            m_roll.leftOut[node] = "it stays out of service for “" +
                                   turn.othersReason.simplified().left(100) + "”" +
                                   (turn.isUnchecked ? ", so no job has checked it" : "");
        }
    } else {
        ++m_failures;
        m_roll.failed[node] = turn.failure;
        m_progress.warn(node + " stays drained: " + turn.failure + '.');
    }
    save();
    m_progress.resource({node,
                         turn.failure.isEmpty() ? ResourceEvent::State::Done : ResourceEvent::State::Failed,
                         static_cast<int>(seconds)});
}

NodeTurn Roller::turnOf(const QString& node) const
{
    NodeTurn turn;
    fromJson(m_roll.working.value(node), turn);
    return turn;
}

void Roller::save(const QString& node, const NodeTurn& turn)
{
    m_roll.working[node] = toJson(turn);
    save();
}

void Roller::save()
{
    m_roll.waiting = slurm::foldHostList(m_waiting);
    m_roll.done = slurm::foldHostList(m_done);
    m_services.store.update(m_cluster.name,
                            [this](Cluster& stored) { stored.roll = m_roll ? m_roll : store::Roll(); });
    m_hasMoved = true;
}

// The estimate is from the nodes that are done.
void Roller::report(const slurm::Snapshot& now)
{
    static const QHash<QString, QString> doings{{"draining", "Draining "},
                                                {"command", "Running the command on "},
                                                {"rebooting", "Rebooting "},
                                                {"checking", "Checking "},
                                                {"returning", "Giving back "}};
    QMap<QString, QStringList> byPhase;
    for (const QString& node : m_roll.working.keys()) {
        byPhase[turnOf(node).phase] << node;
    }
    QStringList parts;
    for (auto it = byPhase.cbegin(); it != byPhase.cend(); ++it) {
        parts << doings[it.key()] + slurm::briefHostList(it.value(), 40);
    }
    if (parts.isEmpty() || std::exchange(m_reported, parts.join("; ")) == parts.join("; ")) {
        return;
    }
    const qsizetype left = m_waiting.size() + m_roll.working.size();
    const qint64 batches = (left + m_roll.batch - 1) / m_roll.batch;
    const QDateTime empty = slurm::impactOf({.nodes = m_waiting + m_roll.working.keys()}, now).emptyAt;
    const qint64 forJobs = empty.isValid() ? now.clusterTime.secsTo(empty) : 0;
    QString estimate;
    if (!m_done.isEmpty()) {
        estimate = ", about " + duration(batches * m_roll.secondsOfDone / m_done.size()) + " left";
    }
    if (forJobs > 0 && (m_done.isEmpty() || forJobs > batches * m_roll.secondsOfDone / m_done.size())) {
        estimate += ", and jobs may run for " + duration(forJobs);
    }
    m_progress.step(
        QString("%1 (%2 done, %3 to go%4)").arg(m_reported).arg(m_done.size()).arg(left).arg(estimate));
}

} // namespace hpcdeck::maintenance
