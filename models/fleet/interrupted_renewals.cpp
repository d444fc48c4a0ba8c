#include "models/fleet/interrupted_renewals.h"

#include "models/actions/launch.h"
#include "models/tasks/background.h"

namespace hpcdeck::fleet {

void InterruptedRenewals::follow(const QList<Summary>& clusters)
{
    for (const Summary& summary : clusters) {
        const QString& name = summary.cluster.name;
        Waiting& waiting = m_waiting[name];
        if (waiting.retry.isDue(summary.cluster, summary.status) && waiting.nextProbe.hasExpired() &&
            !hasWorkOn(name)) {
            probe(summary.cluster);
        }
    }
}

void InterruptedRenewals::probe(const Cluster& cluster)
{
    m_waiting[cluster.name].nextProbe = QDeadlineTimer::Forever;
    const auto ask = [&services = m_services, cluster] {
        return workflows::canFinishRenewal(cluster, services);
    };
    tasks::inBackground(this, ask, [this, name = cluster.name](bool canFinish) {
        m_waiting[name].nextProbe.setRemainingTime(std::chrono::seconds(10));
        if (canFinish && !hasWorkOn(name)) {
            finish(name);
        }
    });
}

void InterruptedRenewals::finish(const QString& name)
{
    m_waiting[name].retry.noteAttempt();
    const auto work = [&services = m_services, name](Progress& progress) {
        workflows::finishRenewal(name, services, progress);
        return tasks::Task::Result{"The interrupted renewal of " + name + " is finished."};
    };
    m_tasks.add({name, "Finishing the interrupted renewal", {actions::deploymentClaim(name)}, work});
}

// The operator may have started a recovery already.
bool InterruptedRenewals::hasWorkOn(const QString& name) const
{
    const QString claim = actions::deploymentClaim(name);
    return std::ranges::any_of(m_tasks.on(name), [&](const tasks::Task* task) {
        return task->hasClaim(claim) && !task->isFinished();
    });
}

} // namespace hpcdeck::fleet
