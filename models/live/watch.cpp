#include "models/live/watch.h"

#include "models/tables/slurm_tables.h"
#include "services/workflows/checkup.h"

namespace hpcdeck {

using namespace std::chrono_literals;

std::shared_ptr<const View> View::of(const SharedSnapshot& snapshot, const Cluster& cluster, const QList<Usage>& history)
{
    return std::make_shared<View>(View{snapshot, findingsIn(*snapshot, cluster), history, nodesTable(snapshot), partitionsTable(snapshot),
                                       jobsTable(snapshot), reservationsTable(snapshot)});
}

Watch::Watch(Cluster cluster, Services& with, std::shared_ptr<Keyring> keyring, std::shared_ptr<Slurm> connected)
    : m_with(with), m_keyring(keyring ? std::move(keyring) : std::make_shared<Keyring>(cluster.access.hostKeys)),
      m_slurm(std::move(connected)), m_cluster(std::move(cluster))
{
    connect(&m_prompt, &Prompt::changed, this, &Watch::changed);
    m_thread = std::jthread([this] { loop(); });
}

Watch::~Watch()
{
    stop();
    join();
}

void Watch::join()
{
    if (m_thread.joinable()) {
        m_thread.join();
    }
}

void Watch::stop()
{
    const std::scoped_lock lock(m_mutex);
    m_stopping = true;
    m_wakeUp.notify_all();
}

void Watch::setCluster(const Cluster& cluster)
{
    const std::scoped_lock lock(m_mutex);
    const auto terms = [](const Cluster& of) {
        return std::tuple(of.access.host, of.access.port, of.access.headKey, of.preferences.slurmBin, of.preferences.timeoutSeconds,
                          of.preferences.sshUser, of.preferences.sshIdentityFile);
    };
    if (terms(cluster) != terms(m_cluster)) {
        m_settingsChanged = m_wanted = true;
        m_wakeUp.notify_all();
    }
    m_cluster = cluster;
}

void Watch::setShown(bool shown)
{
    const std::scoped_lock lock(m_mutex);
    m_shown = shown;
    m_wakeUp.notify_all();
}

void Watch::refreshNow()
{
    const std::scoped_lock lock(m_mutex);
    m_wanted = true;
    m_wakeUp.notify_all();
}

void Watch::borrow(const std::function<void(Slurm&)>& use)
{
    std::future<void> done;
    {
        const std::scoped_lock lock(m_mutex);
        throwIfCancelled();
        done =
            m_borrowers.emplace_back([&](const std::optional<Error>& failure) { failure ? failure->raise() : use(*m_slurm); }).get_future();
        m_wakeUp.notify_all();
    }
    done.get();
}

std::chrono::milliseconds Watch::pauseAfter(std::chrono::milliseconds took, bool shown, int failures)
{
    const std::chrono::milliseconds backOff =
        failures == 0 ? 0s : std::min<std::chrono::seconds>(1s * (1 << std::min(failures - 1, 6)), 60s);
    // The controller spends at most a fifth of its time on us.
    const std::chrono::milliseconds usual =
        std::max<std::chrono::milliseconds>(shown ? 2s : 15s, std::min<std::chrono::milliseconds>(took * 4, 2min));
    return failures == 0 ? usual : std::max(backOff, std::min<std::chrono::milliseconds>(took, 1min));
}

void Watch::loop()
{
    int failures = 0;
    std::optional<Error> failure;
    for (std::unique_lock lock(m_mutex); !m_stopping;) {
        const Cluster cluster = m_cluster;
        const bool reconnect = std::exchange(m_settingsChanged, false);
        m_wanted = false;
        lock.unlock();

        auto started = std::chrono::steady_clock::now();
        try {
            if (reconnect || !m_slurm || !m_slurm->connection().isAlive()) {
                m_slurm.reset();
                m_slurm = std::make_shared<Slurm>(connectTo(cluster, m_with, *this, *m_keyring));
                started = std::chrono::steady_clock::now();
            }
            serveBorrowers(std::nullopt);
            refresh(cluster);
            failure.reset();
            failures = 0;
        } catch (const Error& error) {
            failure = error;
            ++failures;
            if (!m_slurm) {
                serveBorrowers(failure);
            }
            QMetaObject::invokeMethod(this, [this, error] {
                m_failure = error;
                Q_EMIT changed();
            });
        }

        const auto ended = std::chrono::steady_clock::now();
        const auto took = std::chrono::duration_cast<std::chrono::milliseconds>(ended - started);
        const bool givenUp = failure && failure->isFinal();
        lock.lock();
        while (!m_stopping && !m_wanted) {
            if (!m_borrowers.empty() && givenUp) {
                // An action is no request to try a refused password again.
                lock.unlock();
                serveBorrowers(failure);
                lock.lock();
            } else if (givenUp) {
                m_wakeUp.wait(lock);
            } else if (!m_borrowers.empty() ||
                       m_wakeUp.wait_until(lock, ended + pauseAfter(took, m_shown, failures)) == std::cv_status::timeout) {
                break;
            }
        }
    }
    serveBorrowers(Error::cancelled());
    m_slurm.reset();
}

void Watch::serveBorrowers(const std::optional<Error>& failure)
{
    std::unique_lock lock(m_mutex);
    auto waiting = std::exchange(m_borrowers, {});
    lock.unlock();
    for (auto& borrower : waiting) {
        borrower(failure);
    }
}

void Watch::refresh(const Cluster& cluster)
{
    const SharedSnapshot snapshot = m_slurm->snapshot(*this);
    const std::shared_ptr<const View> before = m_last;
    // The view goes out first: writing history can wait, and its failure must not hide a good view.
    publish(View::of(snapshot, cluster, before ? before->history : QList<Usage>()));
    try {
        m_with.history.record(cluster.name, *snapshot, before ? before->snapshot.get() : nullptr);
        if (m_last->history.isEmpty() || m_last->history.last().time.secsTo(snapshot->usage.time) >= History::secondsPerSample) {
            View withHistory = *m_last;
            withHistory.history = m_with.history.usage(cluster.name, snapshot->usage.time.addDays(-1));
            publish(std::make_shared<View>(withHistory));
        }
    } catch (const Error& error) {
        qWarning("%s", qPrintable(error.cause()));
    }

    QStringList turned;
    for (const Node& node : snapshot->nodes) {
        const Node* was = node.isBad() && before ? before->snapshot->node(node.name) : nullptr;
        if (was != nullptr && !was->isBad()) {
            turned << node.name;
        }
    }
    if (!turned.isEmpty()) {
        const Node& first = *snapshot->node(turned.first());
        const QString why = nameOf(first.condition) + (first.reason.isEmpty() ? QString() : ": " + first.reason);
        QMetaObject::invokeMethod(this, [this, turned, why] { Q_EMIT nodesTurnedBad(turned, why); });
    }
}

void Watch::publish(const std::shared_ptr<const View>& view)
{
    m_last = view;
    QMetaObject::invokeMethod(this, [this, view] {
        m_view = view;
        m_failure.reset();
        Q_EMIT changed();
    });
}

} // namespace hpcdeck
