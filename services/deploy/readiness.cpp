#include "services/deploy/readiness.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/cluster/manifest.h"
#include "services/cluster/through_head.h"
#include "services/core/text.h"
#include "services/deploy/access.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/slurm_members.h"
#include "services/slurm/actions/drains.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::deploy {
namespace {

// Slurm takes a node down that has booted without its order, and the node then resumes itself.
QStringList rejoiningNodes(const QStringList& expected, const slurm::Snapshot& snapshot)
{
    // Those of rejoin.sh.
    static const QStringList reasons{"Node unexpectedly rebooted", "Resumed", "being removed by hpcdeck"};
    QStringList rejoining = expected;
    rejoining.removeIf([&](const QString& name) {
        const slurm::Node* node = snapshot.node(name);
        // Slurm 24.11 keeps the reason of a node that was resumed.
        return node == nullptr || node->isAsleep() || node->state != u"DOWN" ||
               !reasons.contains(node->reason);
    });
    return rejoining;
}

QStringList absentOf(const QStringList& nodes, const slurm::Snapshot& snapshot)
{
    QStringList absent = unregisteredNodes(nodes, snapshot) + rejoiningNodes(nodes, snapshot);
    absent.removeDuplicates();
    return absent;
}

// Running jobs outlive it. A slurmd that is held back stays so.
constexpr auto restartSlurmdScript =
    "! pgrep -x slurmd || sudo -n setsid --wait service slurmd restart </dev/null";

// One operation's wait.
class Wait {
public:
    Wait(Operation& operation, QStringList awaited)
        : m_operation(operation), m_cluster(operation.cluster), m_awaited(std::move(awaited)),
          m_awaitsHead(m_awaited.removeAll(m_cluster.deployment.spec.head.name) > 0),
          m_timeout(timeoutFor(operation)), m_deadline(m_timeout.limit)
    {
    }

    void run()
    {
        m_operation.progress.step(m_awaited.isEmpty() ? QString("Asking Slurm about the nodes")
                                                      : "Waiting for " + counted(m_awaited.size(), "node") +
                                                            " to register with Slurm");
        while (!isOver()) {
            m_operation.progress.pause(m_timeout.interval);
        }
    }

private:
    bool isOver()
    {
        try {
            return look();
        } catch (const Error& error) {
            m_operation.progress.throwIfCancelled();
            if (!m_slurm && (error.isFinal() || (m_awaited.isEmpty() && !m_awaitsHead))) {
                throw cannotLogIn(m_cluster, error);
            }
            const bool isNotOurDoing =
                !m_awaitsHead && (m_awaited.isEmpty() || error.topic() == Error::Topic::Controller);
            if (isNotOurDoing) {
                m_operation.progress.warn("Slurm could not be asked about the nodes. " + error.sentence());
                return true;
            }
            if (m_deadline.hasExpired()) {
                throw;
            }
            return false;
        }
    }

    bool look()
    {
        Progress& progress = m_operation.progress;
        if (!m_slurm || !m_slurm->connection().isAlive()) {
            m_slurm.emplace(cluster::connectTo(m_cluster, m_operation.services, progress));
        }
        bringNodesUpToDate();
        const slurm::SharedSnapshot snapshot = m_slurm->snapshot(progress, {&slurm::queries::nodes()});
        const QStringList missing = absentOf(m_awaited, *snapshot);
        remindOfForgottenNodes(missing, *snapshot);
        const QString advice = "`hpcdeck health " + m_cluster.name + " --check-nodes` looks for the cause.";
        if (!missing.isEmpty() && m_deadline.hasExpired()) {
            throw Error(QString("After %1, %2 not registered with Slurm: %3.")
                            .arg(duration(m_timeout.limit.count()),
                                 counted(missing.size(), "node has", "nodes have"),
                                 slurm::foldHostList(missing)),
                        {}, advice + " Once it is fixed, recover the cluster.");
        }
        if (missing.isEmpty() && !m_deadline.hasExpired() && resumeDrainedNodes(*snapshot)) {
            return false;
        }
        const QStringList others = unregisteredNodes(m_cluster.deployment.spec.computeNodes(), *snapshot);
        if (missing.isEmpty() && !others.isEmpty()) {
            progress.warn(slurm::briefHostList(others) + " does not respond in Slurm. " + advice);
        }
        return missing.isEmpty();
    }

    // A controller that is killed forgets the nodes that have just joined, and a slurmd registers only as it
    // starts.
    void remindOfForgottenNodes(const QStringList& missing, const slurm::Snapshot& snapshot)
    {
        if (!m_reminder) {
            m_reminder.emplace(std::chrono::seconds(20));
        }
        if (!m_reminder->hasExpired() || !cluster::can(m_cluster, cluster::Ability::LogInAsAdmin)) {
            return;
        }
        m_reminder->setRemainingTime(std::chrono::minutes(5));
        for (const QString& node : missing) {
            if (snapshot.node(node) == nullptr) {
                restartSlurmd(node);
            }
        }
    }

    void restartSlurmd(const QString& node)
    {
        Progress& progress = m_operation.progress;
        try {
            cluster::ThroughHead(m_cluster, m_operation.services, progress).run(node, restartSlurmdScript);
        } catch (const Error& error) {
            progress.throwIfCancelled();
            progress.warn(node + " cannot be reached yet. " + error.sentence());
        }
    }

    // A stop leaves them drained, and so does a wait for jobs that was killed.
    bool resumeDrainedNodes(const slurm::Snapshot& snapshot)
    {
        const QStringList drained = nodesWithOurDrain(m_cluster.deployment.spec.computeNodes(), snapshot);
        slurm::resumeOwn(*m_slurm, drained, {reasonOfRemoval, reasonOfStop});
        return !drained.isEmpty();
    }

    // One that has missed a munge key cannot register. Each gets one try, once it answers.
    void bringNodesUpToDate()
    {
        if (!m_mayBeBehind || !cluster::can(m_cluster, cluster::Ability::ManageAccess)) {
            return;
        }
        OutdatedNodes behind = OutdatedNodes::of(m_cluster, m_slurm->connection(), m_operation.progress);
        behind.answering.removeIf([this](const QString& node) { return m_tried.contains(node); });
        m_tried << behind.answering;
        m_mayBeBehind = !behind.all.isEmpty();
        catchUpOrWarn(m_operation, behind);
    }

    Operation& m_operation;
    const Cluster& m_cluster;
    QStringList m_awaited;
    bool m_awaitsHead;
    Timeout m_timeout;
    QDeadlineTimer m_deadline;
    std::optional<slurm::Slurm> m_slurm;
    std::optional<QDeadlineTimer> m_reminder; // It starts once the controller answers.
    bool m_mayBeBehind = true;
    QStringList m_tried;
};

} // namespace

QStringList unregisteredNodes(const QStringList& expected, const slurm::Snapshot& snapshot)
{
    QStringList missing = expected;
    missing.removeIf([&](const QString& name) {
        const slurm::Node* node = snapshot.node(name);
        return node != nullptr && (node->isRegistered() || node->isAsleep());
    });
    return missing;
}

Timeout timeoutFor(const Operation& operation)
{
    using namespace std::chrono_literals;
    // A cloud's nodes install their packages at first boot.
    Timeout timeout = cluster::isLocal(operation.cluster) ? Timeout{2min, 250ms} : Timeout{30min, 5s};
    const QJsonValue own = operation.services.store.setting("ready_timeout");
    timeout.limit = std::chrono::seconds(own.toInteger(timeout.limit.count()));
    return timeout;
}

QStringList nodesAwaitedAfter(const QList<Change>& changes, const Cluster& before, const Cluster& after)
{
    const auto isMade = [&](const std::function<bool(const QString&)>& fits) {
        return std::any_of(changes.begin(), changes.end(), [&](const Change& change) {
            const bool isNew =
                change.action == Change::Action::Add || change.action == Change::Action::Replace;
            return isNew && fits(change.address);
        });
    };
    const auto isOfHead = [&](const QString& address) {
        return cluster::Manifest(after.deployment).setsUpHead(address);
    };
    const QStringList stopped = local::LocalNodes(before).stoppedNodes();
    // What an operation that was cut short had made or started is not known.
    const store::PendingOperation& left = before.pending;
    const bool wasUnderWay = left.work == Work::Create || left.work == Work::Start ||
                             (left && left.work != Work::Access && left.failure.isEmpty());
    if (wasUnderWay || isMade(isOfHead) || stopped.contains(before.deployment.spec.head.name)) {
        return after.deployment.spec.allNodes();
    }
    QStringList awaited = after.deployment.spec.computeNodes();
    awaited.removeIf([&](const QString& node) {
        const auto isOfNode = [&](const QString& address) { return address.endsWith("[\"" + node + "\"]"); };
        return before.deployment.spec.hasComputeNode(node) && !stopped.contains(node) && !isMade(isOfNode);
    });
    return awaited;
}

void finishOnceReady(Operation& operation, const QStringList& awaited)
{
    const Cluster& cluster = operation.cluster;
    try {
        if (cluster::kindOf(cluster).answersForNodes() && cluster.hasWayIn()) {
            Wait(operation, awaited).run();
            if (!awaited.isEmpty() || !cluster.deployment.reservations.isEmpty()) {
                restoreReservations(operation);
            }
        }
    } catch (const Error& error) {
        if (cluster.pending.work != Work::Create && error.kind() != Error::Kind::Cancelled) {
            operation.finish();
        }
        throw;
    }
    operation.finish();
}

} // namespace hpcdeck::deploy
