#include "services/workflows/watch.h"

#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/core/memory.h"
#include "services/core/text.h"
#include "services/monitor/acknowledge.h"
#include "services/monitor/checkup.h"
#include "services/monitor/outbox.h"
#include "services/monitor/refresher.h"
#include "services/slurm/queries/head.h"
#include "services/workflows/upkeep.h"

#include <QtConcurrent>

#include <thread>

namespace hpcdeck::workflows {
namespace {

constexpr int clustersAtOnce = 8;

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

// One cluster's connection and upkeep. One thread at a time uses it.
class Post {
public:
    Post(const Cluster& cluster, Services& with, const monitor::Outbox& outbox, Log& log)
        : m_name(cluster.name), m_with(with), m_outbox(outbox), m_log(log),
          m_refresher(with, std::make_shared<ssh::Keyring>(cluster.access.hostKeys), nullptr),
          m_upkeep(with, [this](const QString& text) { m_log.output(m_name + ": " + text); })
    {
    }

    // Where its Vault is down, that has been told, and a login that fails is no news.
    void look(bool isVaultDown)
    {
        try {
            const std::optional<Cluster> cluster = m_with.store.find(m_name);
            if (cluster && !m_log.cancelled() && cluster::statusOf(*cluster) != cluster::Status::Busy) {
                lookAt(*cluster, isVaultDown);
            }
        } catch (const Error& error) {
            m_log.output(m_name + ": " + error.sentence());
        }
    }

    QFuture<void> running;

private:
    void lookAt(const Cluster& before, bool isVaultDown)
    {
        if (!isVaultDown && m_upkeep.stopIfExpired(before)) {
            const monitor::Alert alert{
                m_name, "expired", Severity::Warning, true,
                m_name + " has expired, and is stopped. Its files are kept, and hpcdeck start " + m_name +
                    " starts it again."};
            m_outbox.queue(alert);
            m_log.tell({alert});
        } else if (!isVaultDown) {
            m_upkeep.renewWhatIsDue(before);
        }
        const Cluster cluster = m_with.store.cluster(m_name);
        QList<Finding> findings;
        bool isComplete = true;
        try {
            findings = liveFindings(cluster);
        } catch (const Error& error) {
            isComplete = false;
            if (!isVaultDown || error.topic() == Error::Topic::Controller) {
                findings << monitor::findingOf(error, cluster);
                m_refresher.recordFailure(cluster, error);
            }
        }
        // An operation may have begun meanwhile, and its passing states are no news.
        const Cluster after = m_with.store.cluster(m_name);
        const cluster::Status status = cluster::statusOf(after);
        if (status != cluster::Status::Busy && !m_log.cancelled()) {
            findings << cluster::standingFindings(after, status) << m_upkeep.failures();
            monitor::applyAcknowledgements(findings, after);
            isComplete = isComplete && (status != cluster::Status::Stopped || after.deployment.stopped);
            m_log.tell(m_outbox.tell(m_name, findings, isComplete));
        }
    }

    QList<Finding> liveFindings(const Cluster& cluster)
    {
        const bool isStopped =
            cluster.deployment.stopped || cluster::statusOf(cluster) == cluster::Status::Stopped;
        if (isStopped || cluster.access.host.isEmpty()) {
            m_refresher.disconnect();
            return {};
        }
        monitor::SharedView view = refresh(cluster);
        const QList<slurm::queries::Head> heads = view->snapshot->rows(slurm::queries::head());
        const bool mayBeBehind = !heads.value(0).nodesBehind.isEmpty() ||
                                 cluster.deployment.keyVersions["oldest_admin_key"].isDouble();
        if (mayBeBehind && m_upkeep.catchUp(cluster, m_refresher.shell()->connection())) {
            m_refresher.askEverything();
            view = refresh(m_with.store.cluster(m_name));
        }
        if (m_refresher.jobs().takeTurn(*view->snapshot)) {
            const QList<Finding> before = m_refresher.jobs().findingsIn(*view->snapshot);
            m_refresher.jobs().look({cluster, m_with, m_refresher.slurm().get(), m_log});
            if (m_refresher.jobs().findingsIn(*view->snapshot).size() != before.size()) {
                view = refresh(cluster);
            }
        }
        m_refresher.record(cluster);
        return view->findings;
    }

    monitor::SharedView refresh(const Cluster& cluster)
    {
        // Trying a refused login each minute could lock the account.
        if (m_refusal && !m_nextLogin.hasExpired()) {
            m_refusal->raise();
        }
        m_refusal.reset();
        try {
            return m_refresher.refresh(cluster, slurm::queries::essential(), m_log);
        } catch (const Error& error) {
            if (error.kind() == Error::Kind::Denied) {
                m_refusal = error;
                m_nextLogin.setRemainingTime(std::chrono::hours(1));
            }
            throw;
        }
    }

    QString m_name;
    Services& m_with;
    const monitor::Outbox& m_outbox;
    Log& m_log;
    monitor::Refresher m_refresher;
    Upkeep m_upkeep;
    std::optional<Error> m_refusal;
    QDeadlineTimer m_nextLogin;
};

class Watcher {
public:
    Watcher(Services& with, Progress& progress) : m_with(with), m_log(progress), m_outbox(with)
    {
        m_pool.setMaxThreadCount(clustersAtOnce);
        m_pool.setExpiryTimeout(-1);
    }
    ~Watcher() { m_pool.waitForDone(); }

    bool run(const WatchRequest& request)
    {
        if (!m_outbox.hasChannel()) {
            m_log.warn("Alerts go only to this log. `hpcdeck set alert_url` or the setting alert_command "
                       "sends them.");
        }
        if (request.once) {
            startRound();
            m_pool.waitForDone();
            return sendOrTryTwiceMore();
        }
        for (QDeadlineTimer nextRound(0); !m_log.cancelled();
             std::this_thread::sleep_for(std::chrono::seconds(1))) {
            try {
                if (nextRound.hasExpired()) {
                    nextRound.setRemainingTime(request.interval);
                    startRound();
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
                probes[&m_with.vault(cluster)] = [&] {
                    m_with.vault(cluster).metadata(cluster.credentialsRef);
                };
            }
        }
        if (m_outbox.hasWebhook()) {
            probes[&m_with.vault()] = [this] { m_outbox.readWebhook(); };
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
        m_log.tell(m_outbox.tell("", findings, true));
        return down;
    }

    // A cluster that is still being looked at holds up no other.
    void startRound()
    {
        const QList<Cluster> clusters = m_with.store.clusters();
        const QSet<const vault::Vault*> down = checkVaults(clusters);
        std::map<QString, std::shared_ptr<Post>> posts;
        for (const Cluster& cluster : clusters) {
            // New settings, or another cluster of that name, get a new connection.
            const QString key =
                cluster.name + cluster.created.toString(Qt::ISODate) + cluster::connectionTerms(cluster);
            const auto known = m_posts.find(key);
            const std::shared_ptr<Post> post = known != m_posts.end()
                                                   ? known->second
                                                   : std::make_shared<Post>(cluster, m_with, m_outbox, m_log);
            posts[key] = post;
            if (post->running.isFinished()) {
                const bool isVaultDown =
                    !cluster.credentialsRef.isEmpty() && down.contains(&m_with.vault(cluster));
                post->running = QtConcurrent::run(&m_pool, [post, isVaultDown] { post->look(isVaultDown); });
            }
        }
        m_posts = std::move(posts);
    }

    Services& m_with;
    Log m_log;
    monitor::Outbox m_outbox;
    std::map<QString, std::shared_ptr<Post>> m_posts;
    QThreadPool m_pool;
};

} // namespace

bool watch(const WatchRequest& request, Services& with, Progress& progress)
{
    const Lock alone = monitor::Outbox::claim();
    keepMemoryLean();
    return Watcher(with, progress).run(request);
}

} // namespace hpcdeck::workflows
