#include "services/workflows/watch.h"

#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/core/log.h"
#include "services/core/memory.h"
#include "services/core/text.h"
#include "services/monitor/acknowledge.h"
#include "services/monitor/checkup.h"
#include "services/monitor/entry_findings.h"
#include "services/monitor/outbox.h"
#include "services/monitor/own_effects.h"
#include "services/monitor/power_findings.h"
#include "services/monitor/refresher.h"
#include "services/slurm/queries/head.h"
#include "services/workflows/finish_renewal.h"
#include "services/workflows/upkeep.h"

#include <QtConcurrent>

#include <thread>

namespace hpcdeck::workflows {
namespace {

constexpr int clustersAtOnce = 8;
constexpr std::chrono::seconds timeToAnswerPing(5);

// Passes on cancellation, and answers no question: a login that needs one is a finding.
class Log : public Progress {
public:
    explicit Log(Progress& outer) : m_outer(outer) {}

    void output(const QString& line) override
    {
        const std::scoped_lock lock(m_mutex);
        m_outer.output(line);
    }
    void warn(const QString& text) override { output(text); }
    bool cancelled() const override { return m_outer.cancelled(); }
    void tell(const QList<monitor::Alert>& alerts)
    {
        for (const monitor::Alert& alert : alerts) {
            output(QString(alert.text).replace('\n', ' '));
        }
    }

private:
    Progress& m_outer;
    std::mutex m_mutex;
};

// One cluster's connection and upkeep. While one thread does its upkeep, which may take a day, another looks.
class WatchedCluster {
public:
    WatchedCluster(const Cluster& cluster, Services& services, const monitor::Outbox& outbox, Log& log)
        : m_name(cluster.name), m_services(services), m_outbox(outbox), m_log(log),
          m_refresher(services, std::make_shared<ssh::Keyring>(cluster.access.hostKeys), nullptr),
          m_upkeep(services, [this](const QString& text) { m_log.output(m_name + ": " + text); })
    {
    }

    // Does its upkeep, and then looks. Where its Vault is down, that has been told, and a login that fails is
    // no news.
    void tend(bool isVaultDown)
    {
        if (!isVaultDown) {
            withCluster([this](const Cluster& cluster) { keepUp(cluster); });
        }
        lookAfterUpkeep(isVaultDown);
        if (m_mayBeBehind && !isVaultDown) {
            withCluster([this](const Cluster& cluster) { catchUp(cluster); });
        }
    }

    void look(bool isVaultDown)
    {
        if (const std::unique_lock lock(m_looking, std::try_to_lock); lock) {
            withCluster([&](const Cluster& cluster) { lookAt(cluster, isVaultDown); });
        }
    }

    QFuture<void> tending;
    QFuture<void> looking;

private:
    void withCluster(const std::function<void(const Cluster&)>& work)
    {
        try {
            const std::optional<Cluster> cluster = m_services.store.find(m_name);
            if (cluster && !m_log.cancelled()) {
                work(*cluster);
            }
        } catch (const Error& error) {
            m_log.output(m_name + ": " + error.sentence());
        }
    }

    void keepUp(const Cluster& cluster)
    {
        if (m_renewalRetry.isDue(cluster, cluster::statusOf(cluster)) &&
            canFinishRenewal(cluster, m_services)) {
            m_renewalRetry.noteAttempt();
            m_log.output(m_name + ": Finishing its interrupted renewal.");
            // Nothing cancels it, as that would interrupt it again.
            Warnings warnings;
            finishRenewal(m_name, m_services, warnings);
            m_log.output(m_name + ": " + (warnings.texts << "The renewal is finished.").join(' '));
        } else if (m_upkeep.stopIfExpired(cluster)) {
            const monitor::Alert alert{
                m_name, "expired", Severity::Warning, true,
                m_name + " has expired, and is stopped. Its files are kept, and hpcdeck start " + m_name +
                    " starts it again."};
            m_outbox.queue(alert);
            m_log.tell({alert});
        } else {
            m_upkeep.renewWhatIsDue(cluster);
        }
    }

    // On a connection of its own, so that looking goes on.
    void catchUp(const Cluster& cluster)
    {
        const qsizetype failures = m_upkeep.failures().size();
        slurm::Slurm head = cluster::connectTo(cluster, m_services, m_log);
        if (m_upkeep.catchUp(cluster, head.connection()) || m_upkeep.failures().size() != failures) {
            m_hasChanged = true;
            lookAfterUpkeep(false);
        }
    }

    void lookAfterUpkeep(bool isVaultDown)
    {
        const std::scoped_lock lock(m_looking);
        m_upkeepFailures = m_upkeep.failures();
        withCluster([&](const Cluster& cluster) { lookAt(cluster, isVaultDown); });
    }

    void lookAt(const Cluster& before, bool isVaultDown)
    {
        const bool wasBusy = store::Journal::isBusy(m_name);
        QList<Finding> findings;
        std::optional<Error> failure;
        m_mayBeBehind = false;
        try {
            findings = liveFindings(before);
        } catch (const Error& error) {
            failure = error;
            if (!isVaultDown || error.topic() == Error::Topic::Controller) {
                findings << monitor::findingOf(error, before) << billFindings(nullptr, before);
            }
        }
        // An operation may have begun or ended meanwhile.
        const auto [after, status] = cluster::withStatus(m_services.store.cluster(m_name), m_services.store);
        const bool isBusy = status == cluster::Status::Busy;
        monitor::holdBackOwnEffects(findings, before, wasBusy);
        monitor::holdBackOwnEffects(findings, after, isBusy);
        if (m_log.cancelled()) {
            return;
        }
        if (failure && !findings.isEmpty()) {
            m_refresher.recordFailure(after, *failure);
        }

        findings << cluster::standingFindings(after, status) << m_upkeepFailures;
        monitor::applyAcknowledgements(findings, after);
        // What is held back has not ended.
        const bool isChanging = (wasBusy && before.pending) || (isBusy && after.pending);
        const bool hasCrashed = status == cluster::Status::Stopped && !after.deployment.stopped;
        m_log.tell(m_outbox.tell(m_name, findings, !failure && !isChanging && !hasCrashed));
    }

    QList<Finding> liveFindings(const Cluster& cluster)
    {
        const bool isStopped =
            cluster.deployment.stopped || cluster::statusOf(cluster) == cluster::Status::Stopped;
        if (!isStopped && cluster::can(cluster, cluster::Ability::ListComponents)) {
            return monitor::findingsInKubernetes(cluster, m_services, m_log);
        }
        if (isStopped || cluster.access.host.isEmpty()) {
            m_refresher.disconnect();
            return {};
        }
        // What the head said during an operation is out of date after it.
        if (m_hasChanged.exchange(static_cast<bool>(cluster.pending))) {
            m_refresher.askEverything();
        }
        const monitor::SharedView view = refresh(cluster);
        const QList<slurm::queries::Head> heads = view->snapshot->rows(slurm::queries::head());
        m_mayBeBehind = !heads.value(0).outdatedNodes.isEmpty() ||
                        cluster.deployment.keyVersions["oldest_admin_key"].isDouble();
        return view->findings + billFindings(view->snapshot.get(), cluster);
    }

    // The cloud is asked every five minutes, and at each look while it differs or Slurm has come or gone.
    QList<Finding> billFindings(const slurm::Snapshot* snapshot, const Cluster& cluster)
    {
        const bool hasSlurm = snapshot != nullptr;
        if (std::exchange(m_hadSlurm, hasSlurm) == hasSlurm && !m_nextComparison.hasExpired()) {
            return {};
        }
        QList<Finding> findings = monitor::findingsOnBill(snapshot, cluster, m_services, m_log);
        m_nextComparison.setRemainingTime(std::chrono::minutes(findings.isEmpty() ? 5 : 0));
        return findings;
    }

    // Slurm also marks a node so when it is resumed, until that has answered its first ping.
    bool hasNewlySilentNode(const slurm::Snapshot& snapshot) const
    {
        const monitor::AlertState told = m_outbox.stateOf(m_name);
        return std::ranges::any_of(snapshot.nodes, [&](const slurm::Node& node) {
            return node.condition == slurm::Condition::Down && node.state != u"DOWN" &&
                   node.has("NOT_RESPONDING") && !told.isOpen("not-responding", node.name);
        });
    }

    monitor::SharedView refresh(const Cluster& cluster)
    {
        // Trying a refused login each minute could lock the account.
        if (m_refusal && !m_nextLogin.hasExpired()) {
            m_refusal->raise();
        }
        m_refusal.reset();
        const auto isSettled = [this](const monitor::SharedView& view) {
            if (!hasNewlySilentNode(*view->snapshot)) {
                return true;
            }
            qCDebug(logs::monitor) << "waiting for the silent nodes of" << m_name;
            m_log.pause(timeToAnswerPing);
            return false;
        };
        const auto lookAtJobs = [&] {
            m_refresher.jobs().look({cluster, m_services, m_refresher.slurm().get(), m_log});
        };
        try {
            return m_refresher.takeTurn(cluster, {slurm::queries::essential(), isSettled, lookAtJobs}, m_log);
        } catch (const Error& error) {
            // An operation may be changing the key.
            if (error.kind() == Error::Kind::Denied && !store::Journal::isBusy(m_name)) {
                m_refusal = error;
                m_nextLogin.setRemainingTime(std::chrono::hours(1));
            }
            throw;
        }
    }

    QString m_name;
    Services& m_services;
    const monitor::Outbox& m_outbox;
    Log& m_log;
    std::atomic_bool m_mayBeBehind = false;
    std::atomic_bool m_hasChanged = false;

    // These are for whoever holds the mutex.
    std::mutex m_looking;
    monitor::Refresher m_refresher;
    QList<Finding> m_upkeepFailures;
    std::optional<Error> m_refusal;
    QDeadlineTimer m_nextLogin;
    QDeadlineTimer m_nextComparison;
    bool m_hadSlurm = true;

    // These are for `tend`.
    Upkeep m_upkeep;
    RenewalRetry m_renewalRetry;
};

class Watcher {
public:
    Watcher(Services& services, Progress& progress)
        : m_services(services), m_log(progress), m_outbox(services)
    {
        for (QThreadPool* pool : {&m_tending, &m_looking}) {
            pool->setMaxThreadCount(clustersAtOnce);
            pool->setExpiryTimeout(-1);
        }
    }

    bool run(const WatchRequest& request)
    {
        if (!m_outbox.hasChannel()) {
            m_log.warn("Alerts go only to this log. `hpcdeck set alert_url` or the setting alert_command "
                       "sends them.");
        }
        if (request.once) {
            startRound(true);
            // No other watch can start while this one's upkeep lasts.
            while (!m_tending.waitForDone(static_cast<int>(request.interval.count()) * 1000)) {
                startRound(false);
                m_outbox.send(m_log);
            }
            m_looking.waitForDone();
            return sendOrTryTwiceMore();
        }
        for (QDeadlineTimer nextRound(0); !m_log.cancelled();
             std::this_thread::sleep_for(std::chrono::seconds(1))) {
            try {
                if (nextRound.hasExpired()) {
                    nextRound.setRemainingTime(request.interval);
                    startRound(true);
                }
                m_outbox.send(m_log);
            } catch (const Error& error) {
                m_log.warn(error.sentence());
            }
        }
        return true;
    }

private:
    bool sendOrTryTwiceMore()
    {
        for (int tries = 1; !m_outbox.send(m_log, true); ++tries) {
            if (tries == 3) {
                return false;
            }
            m_log.pause(std::chrono::seconds(tries));
        }
        return true;
    }

    // Returns those that are down. Each is told of once, however many clusters it serves.
    QSet<const vault::Vault*> checkVaults(const QList<Cluster>& clusters)
    {
        QHash<vault::Vault*, std::function<void()>> probes;
        for (const Cluster& cluster : clusters) {
            if (!cluster.credentialsRef.isEmpty()) {
                probes[&m_services.vault(cluster)] = [&] {
                    m_services.vault(cluster).metadata(cluster.credentialsRef);
                };
            }
        }
        if (m_outbox.hasWebhook()) {
            probes[&m_services.vault()] = [this] { m_outbox.readWebhook(); };
        }
        QSet<const vault::Vault*> down;
        QList<Finding> findings;
        for (auto it = probes.cbegin(); it != probes.cend(); ++it) {
            try {
                it.value()();
            } catch (const Error& error) {
                down << it.key();
                findings << Finding{Severity::Critical, it.key()->settings().title(),
                                    error.summary(),    error.advice(),
                                    error.why(),        "vault"};
            }
        }
        m_log.tell(m_outbox.tell("", findings + monitor::findingsOnDelivery(m_services.store), true));
        return down;
    }

    // A cluster that is still being looked at holds up no other.
    void startRound(bool withUpkeep)
    {
        const QList<Cluster> clusters = m_services.store.clusters();
        const QSet<const vault::Vault*> down = checkVaults(clusters);
        std::map<QString, std::shared_ptr<WatchedCluster>> watched;
        for (const Cluster& cluster : clusters) {
            // New settings, or another cluster of that name, get a new connection.
            const QString key =
                cluster.name + cluster.created.toString(Qt::ISODate) + cluster::connectionTerms(cluster);
            const auto known = m_watched.find(key);
            const std::shared_ptr<WatchedCluster> one =
                known != m_watched.end()
                    ? known->second
                    : std::make_shared<WatchedCluster>(cluster, m_services, m_outbox, m_log);
            watched[key] = one;
            const bool isVaultDown =
                !cluster.credentialsRef.isEmpty() && down.contains(&m_services.vault(cluster));
            if (withUpkeep && one->tending.isFinished()) {
                one->tending = QtConcurrent::run(&m_tending, [one, isVaultDown] { one->tend(isVaultDown); });
            } else if (one->looking.isFinished()) {
                one->looking = QtConcurrent::run(&m_looking, [one, isVaultDown] { one->look(isVaultDown); });
            }
        }
        m_watched = std::move(watched);
    }

    Services& m_services;
    Log m_log;
    monitor::Outbox m_outbox;
    std::map<QString, std::shared_ptr<WatchedCluster>> m_watched;
    // Last, as they wait for their work when they go.
    QThreadPool m_tending;
    QThreadPool m_looking;
};

} // namespace

bool watch(const WatchRequest& request, Services& services, Progress& progress)
{
    const Lock alone = monitor::Outbox::claim();
    keepMemoryLean();
    return Watcher(services, progress).run(request);
}

} // namespace hpcdeck::workflows
