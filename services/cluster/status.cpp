#include "services/cluster/status.h"

#include "services/cluster/kind.h"
#include "services/core/error.h"
#include "services/core/text.h"
#include "services/store/journal.h"

namespace hpcdeck::cluster {

QString nameOf(Status status)
{
    static const QStringList names{"ready", "busy", "interrupted", "failed", "stopped"};
    return names[static_cast<int>(status)];
}

Status statusOf(const store::Unfinished& unfinished)
{
    return unfinished.failure.isEmpty() ? Status::Interrupted : Status::Failed;
}

Status statusOf(const Cluster& cluster)
{
    if (store::Journal::isBusy(cluster.name)) {
        return Status::Busy;
    }
    if (cluster.unfinished) {
        return statusOf(cluster.unfinished);
    }
    const bool isStopped = cluster.deployment.stopped || providerOf(cluster).isStopped(cluster);
    return isStopped ? Status::Stopped : Status::Ready;
}

void requireNotStopped(const Cluster& cluster)
{
    if (cluster.deployment.stopped) {
        throw Error(cluster.name + " is stopped.", {}, "`hpcdeck start " + cluster.name + "` starts it.");
    }
}

QList<Finding> standingFindings(const Cluster& cluster, Status status)
{
    const QString operation = cluster.unfinished.title();
    const QString recover = "`hpcdeck recover " + cluster.name + '`';
    QList<Finding> findings;
    if (status == Status::Interrupted) {
        findings << Finding{Severity::Critical,
                            cluster.name,
                            "Its " + operation + " was interrupted",
                            recover + " finishes it.",
                            operation == "renewal" ? "The password in Vault may not be the one on the head."
                                                   : "",
                            "interrupted"};
    } else if (status == Status::Failed) {
        findings << Finding{Severity::Critical,
                            cluster.name,
                            "Its " + operation + " failed",
                            "Fix the cause, and " + recover + " finishes it. It can also be destroyed.",
                            cluster.unfinished.failure,
                            "failed"};
    } else if (status == Status::Stopped && !cluster.deployment.stopped) {
        findings << Finding{Severity::Critical,
                            cluster.name,
                            "It is stopped",
                            recover + " starts it again, with /home as it was.",
                            "Its head is not running, as after a reboot of this machine.",
                            "stopped"};
    }
    if (cluster.isRenewalDue()) {
        findings << Finding{Severity::Warning,
                            cluster.name,
                            "The consumer's password is overdue",
                            "`hpcdeck rotate " + cluster.name + "` renews it.",
                            "It was set " + relativeTime(cluster.renewed) + ", and may be " +
                                counted(cluster.preferences.maxAgeDays, "day") + " old.",
                            "overdue"};
    }
    return findings;
}

} // namespace hpcdeck::cluster
