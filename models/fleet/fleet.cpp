#include "models/fleet/fleet.h"

#include "models/tasks/background.h"
#include "services/monitor/acknowledge.h"
#include "services/monitor/checkup.h"
#include "services/monitor/outbox.h"
#include "services/monitor/own_effects.h"

namespace hpcdeck::fleet {

Fleet::Fleet(Services& services, QObject* parent)
    : QObject(parent), m_services(services), m_clusters(services), m_watches(services),
      m_tableMemory(services)
{
    connect(&m_clusters, &ClusterList::loaded, this, [this] {
        m_watches.follow(m_clusters.all());
        m_kubernetes.follow(m_clusters.all());
        dismissOvercomeFailures();
        m_renewals.follow(m_clusters.all());
        Q_EMIT changed();
    });
    connect(&m_watches, &Watches::changed, this, &Fleet::changed);
    connect(&m_kubernetes, &KubernetesWatches::changed, this, &Fleet::changed);
    connect(&m_watches, &Watches::notice, this, [this](const QString& title, const QString& text) {
        const auto isTold = [&services = m_services] {
            return monitor::Outbox::reachesSomeone(services.store);
        };
        const auto raise = [this, title, text](bool hasBeenTold) {
            if (!hasBeenTold) {
                Q_EMIT notice(title, text);
            }
        };
        tasks::inBackground(this, isTold, raise, [raise](const Error&) { raise(false); });
    });
    connect(&m_tableMemory, &tables::TableMemory::failed, this,
            [this](const QString& message) { Q_EMIT notice("Your choice was not saved", message); });
    connect(&m_tasks, &tasks::TaskQueue::finished, this, &Fleet::reload);
}

Fleet::~Fleet()
{
    m_watches.stopAll();
    m_kubernetes.stopAll();
    tasks::waitingPool()->waitForDone();
    // A form that has just gone may still be writing its draft and secrets.
    tasks::serialPool()->waitForDone();
}

// A cluster may be recovered by a command, or in another console.
void Fleet::dismissOvercomeFailures()
{
    for (const Summary& summary : m_clusters.all()) {
        const QString& name = summary.cluster.name;
        if (summary.status == cluster::Status::Failed || summary.status == cluster::Status::Interrupted) {
            m_unfinished << name;
        } else if (summary.status == cluster::Status::Ready && m_unfinished.remove(name)) {
            for (tasks::Task* task : m_tasks.on(name)) {
                if (task->error()) {
                    m_tasks.dismiss(task);
                }
            }
        }
    }
}

Summary Fleet::withLiveState(Summary summary) const
{
    QList<Finding> findings = cluster::standingFindings(summary.cluster, summary.status);
    const std::shared_ptr<Watch> live = watch(summary.cluster.name);
    if (live && summary.status != cluster::Status::Stopped) {
        summary.needsAnswer = live->prompt().question().has_value();
        const std::optional<Error>& failure = live->failure();
        if (failure) {
            findings << monitor::findingOf(*failure, summary.cluster);
        }
        if (const monitor::SharedView view = this->view(summary.cluster.name)) {
            findings << view->findings;
            summary.usage = view->snapshot->usage;
            summary.nodes = view->snapshot->nodes.size();
        }
    }
    if (const std::optional<QList<Finding>> inKubernetes = m_kubernetes.findingsOf(summary.cluster.name)) {
        findings << *inKubernetes;
        summary.isSeenInKubernetes = true;
    }
    monitor::holdBackOwnEffects(findings, summary.cluster, summary.status == cluster::Status::Busy);
    summary.findings = findings + summary.findings;
    monitor::applyAcknowledgements(summary.findings, summary.cluster);
    return summary;
}

std::optional<Summary> Fleet::summary(const QString& name) const
{
    const std::optional<Summary> stored = m_clusters.find(name);
    return stored ? std::optional(withLiveState(*stored)) : std::nullopt;
}

QList<Summary> Fleet::summaries() const
{
    QList<Summary> all;
    for (const Summary& stored : m_clusters.all()) {
        all << withLiveState(stored);
    }
    return all;
}

monitor::SharedView Fleet::view(const QString& name) const
{
    const monitor::SharedView any = viewForTables(name);
    return any && !any->isRemembered ? any : nullptr;
}

monitor::SharedView Fleet::viewForTables(const QString& name) const
{
    const std::shared_ptr<Watch> live = watch(name);
    return live ? live->view() : nullptr;
}

void Fleet::refreshNow(const QString& name) const
{
    if (const std::shared_ptr<Watch> live = watch(name)) {
        live->refreshNow();
    }
    m_kubernetes.refreshNow(name);
}

void Fleet::leaveUnattended()
{
    m_tasks.leaveUnattended();
    m_watches.leaveUnattended();
}

} // namespace hpcdeck::fleet
