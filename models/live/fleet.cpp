#include "models/live/fleet.h"

#include "models/live/background.h"
#include "services/core/text.h"
#include "services/slurm/health.h"
#include "services/slurm/host_list.h"
#include "services/workflows/checkup.h"

namespace hpcdeck {

Fleet::Fleet(Services& with, QObject* parent) : QObject(parent), m_with(with)
{
    // Commands and other windows change the store too.
    m_poll.callOnTimeout(this, &Fleet::reload);
    m_poll.start(std::chrono::seconds(2));
    reload();
}

Fleet::~Fleet()
{
    for (const std::shared_ptr<Watch>& watch : std::as_const(m_watches)) {
        watch->stop();
    }
    qDeleteAll(m_tasks);
    waitingPool()->waitForDone();
}

void Fleet::reload()
{
    m_loadAgain = m_loading;
    if (std::exchange(m_loading, true)) {
        return;
    }
    const auto read = [&with = m_with] { return storedSummaries(with.store); };
    const auto settle = [this](const std::optional<Error>& failure) {
        m_failure = failure;
        m_loaded = true;
        m_loading = false;
        if (m_loadAgain) {
            reload();
        }
        Q_EMIT changed();
    };
    const auto done = [this, settle](const QList<Summary>& stored) {
        take(stored);
        settle(std::nullopt);
    };
    inBackground(this, read, done, settle);
}

void Fleet::take(const QList<Summary>& stored)
{
    QSet<QString> watched;
    for (const Summary& now : stored) {
        const Cluster& cluster = now.cluster;
        const std::optional<Summary> before = summary(cluster.name);
        if (cluster.access.host.isEmpty() || (before && before->cluster.created != cluster.created)) {
            continue;
        }
        watched << cluster.name;
        if (!m_watches.contains(cluster.name)) {
            addWatch(cluster);
            continue;
        }
        m_watches[cluster.name]->setCluster(cluster);
        if (before && before->status != now.status && now.status == Status::Ready) {
            m_watches[cluster.name]->refreshNow();
        }
    }
    for (const QString& name : m_watches.keys()) {
        if (!watched.contains(name)) {
            m_watches[name]->stop();
            waitingPool()->start([leaving = m_watches.take(name)] { leaving->join(); });
        }
    }
    m_stored = stored;
}

void Fleet::addWatch(const Cluster& cluster)
{
    if (m_handed.contains(cluster.name) && !m_handed[cluster.name].second) {
        return;
    }
    const auto [keyring, slurm] = m_handed.take(cluster.name);
    // A task may be the last to let go of it, on another thread.
    const std::shared_ptr<Watch> watch(new Watch(cluster, m_with, keyring, slurm),
                                       [](Watch* last) { last->thread() == QThread::currentThread() ? delete last : last->deleteLater(); });
    watch->setShown(cluster.name == m_shown);
    connect(watch.get(), &Watch::changed, this, &Fleet::changed);
    connect(watch.get(), &Watch::nodesTurnedBad, this, [this, name = cluster.name](const QStringList& nodes, const QString& why) {
        Q_EMIT notice(name + ": " + counted(nodes.size(), "node") + " out of service", printable(briefHostList(nodes) + ", " + why));
    });
    m_watches[cluster.name] = watch;
}

void Fleet::expectConnection(const QString& name, bool expected)
{
    if (expected) {
        m_handed[name] = {};
    } else if (!m_handed.value(name).second) {
        m_handed.remove(name);
    }
}

void Fleet::keepConnection(const QString& name, std::shared_ptr<Keyring> keyring, std::shared_ptr<Slurm> slurm)
{
    QMetaObject::invokeMethod(this, [this, name, keyring = std::move(keyring), slurm = std::move(slurm)] {
        m_handed[name] = {keyring, slurm};
    });
}

std::optional<Summary> Fleet::summary(const QString& name) const
{
    const auto stored = std::find_if(m_stored.begin(), m_stored.end(), [&](const Summary& other) { return other.cluster.name == name; });
    if (stored == m_stored.end()) {
        return std::nullopt;
    }
    Summary summary = *stored;
    summary.findings = standingFindings(summary.cluster, summary.status);
    if (const std::shared_ptr<Watch> live = watch(name); live && summary.status != Status::Stopped) {
        summary.needsAnswer = live->prompt().question().has_value();
        if (live->failure() && summary.status != Status::Busy) {
            summary.findings << findingOf(*live->failure(), summary.cluster);
        }
        if (live->view()) {
            summary.findings << live->view()->findings;
            summary.usage = live->view()->snapshot->usage;
            summary.nodes = live->view()->snapshot->nodes.size();
        }
    }
    sortByUrgency(summary.findings);
    return summary;
}

QList<Summary> Fleet::summaries() const
{
    QList<Summary> all;
    for (const Summary& stored : m_stored) {
        all << summary(stored.cluster.name).value_or(stored);
    }
    return all;
}

void Fleet::setShown(const QString& name)
{
    m_shown = name;
    for (auto it = m_watches.cbegin(); it != m_watches.cend(); ++it) {
        it.value()->setShown(it.key() == name);
    }
}

Task* Fleet::start(const QString& subject, const QString& title, Task::Work work)
{
    if (task(subject) != nullptr && task(subject)->isRunning()) {
        return nullptr;
    }
    dismiss(subject);
    auto* started = new Task(title, std::move(work));
    m_tasks[subject] = started;
    connect(started, &Task::finished, this, &Fleet::reload);
    connect(started, &Task::changed, this, [this, subject, started] {
        if (m_unattended) {
            started->prompt().answer({});
        }
        Q_EMIT taskChanged(subject);
    });
    Q_EMIT taskChanged(subject);
    return started;
}

void Fleet::dismiss(const QString& subject)
{
    if (task(subject) != nullptr && !task(subject)->isRunning()) {
        m_tasks.take(subject)->deleteLater();
        Q_EMIT taskChanged(subject);
    }
}

QStringList Fleet::busySubjects() const
{
    QStringList subjects = m_tasks.keys();
    subjects.removeIf([this](const QString& subject) { return !task(subject)->isRunning(); });
    return subjects;
}

void Fleet::leaveUnattended()
{
    m_unattended = true;
    for (Task* running : m_tasks.values()) {
        running->prompt().answer({});
    }
    for (const std::shared_ptr<Watch>& watch : m_watches.values()) {
        watch->prompt().answer({});
    }
}

} // namespace hpcdeck
