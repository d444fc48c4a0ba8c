#include "services/workflows/status.h"

#include "services/core/text.h"
#include "services/store/journal.h"
#include "services/workflows/local_nodes.h"

namespace hpcdeck {

QString nameOf(Status status)
{
    static const QStringList names{"ready", "busy", "interrupted", "failed", "stopped"};
    return names[static_cast<int>(status)];
}

Status statusOf(const Cluster& cluster)
{
    if (Journal::isBusy(cluster.name)) {
        return Status::Busy;
    }
    if (cluster.unfinished) {
        return cluster.unfinished.failure.isEmpty() ? Status::Interrupted : Status::Failed;
    }
    return LocalNodes(cluster).isStopped() ? Status::Stopped : Status::Ready;
}

QList<Finding> standingFindings(const Cluster& cluster, Status status)
{
    const QString operation = cluster.unfinished.operation == "rotate" ? "renewal" : cluster.unfinished.operation;
    const QString recover = "`hpcdeck recover " + cluster.name + '`';
    QList<Finding> findings;
    if (status == Status::Interrupted) {
        findings << Finding{Severity::Critical,
                            cluster.name,
                            "Its " + operation + " was interrupted",
                            recover + " finishes it.",
                            operation == "renewal" ? "The password in Vault may not be the one on the head." : "",
                            "interrupted"};
    } else if (status == Status::Failed) {
        findings << Finding{Severity::Critical,
                            cluster.name,
                            "Its " + operation + " failed",
                            "Mend the cause, and " + recover + " finishes it. It can also be destroyed.",
                            cluster.unfinished.failure,
                            "failed"};
    } else if (status == Status::Stopped) {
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

} // namespace hpcdeck
