#include "models/fleet/kubernetes_watches.h"

#include "services/monitor/checkup.h"
#include "services/monitor/entry_findings.h"

namespace hpcdeck::fleet {

void KubernetesWatches::follow(const QList<Summary>& clusters)
{
    const auto earlier = std::exchange(m_watched, {});
    for (const Summary& summary : clusters) {
        const Cluster& cluster = summary.cluster;
        if (!summary.can(cluster::Ability::ListComponents) || cluster.deployment.stopped) {
            continue;
        }
        const std::shared_ptr<Watched> watched = earlier.value(cluster.name, std::make_shared<Watched>(this));
        m_watched[cluster.name] = watched;
        if (std::exchange(watched->status, summary.status) != summary.status || watched->poll.isDue()) {
            ask(cluster, watched);
        }
    }
    // What is under way holds its own record, which must outlive it.
    for (const QString& name : earlier.keys()) {
        if (!m_watched.contains(name)) {
            earlier[name]->poll.reset();
        }
    }
}

void KubernetesWatches::ask(const Cluster& cluster, const std::shared_ptr<Watched>& watched)
{
    const auto look = [&services = m_services, cluster](const Progress& progress) {
        return monitor::findingsInKubernetes(cluster, services, progress);
    };
    const auto show = [this, watched](const QList<Finding>& findings) {
        watched->findings = findings;
        Q_EMIT changed();
    };
    watched->poll.start(std::chrono::seconds(15), look, show,
                        [show, cluster](const Error& error) { show({monitor::findingOf(error, cluster)}); });
}

std::optional<QList<Finding>> KubernetesWatches::findingsOf(const QString& name) const
{
    return m_watched.contains(name) ? m_watched[name]->findings : std::nullopt;
}

void KubernetesWatches::refreshNow(const QString& name) const
{
    if (m_watched.contains(name)) {
        m_watched[name]->poll.reset();
    }
}

void KubernetesWatches::stopAll()
{
    follow({});
}

} // namespace hpcdeck::fleet
