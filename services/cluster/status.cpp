#include "services/cluster/status.h"

#include "services/cluster/credential.h"
#include "services/cluster/kind.h"
#include "services/core/error.h"
#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "services/store/journal.h"

namespace hpcdeck::cluster {

namespace {

QList<Finding> overdueFindings(const Cluster& cluster)
{
    QList<Finding> findings;
    for (const Credential& credential : allCredentials()) {
        if (!credential.isDue(cluster) || !(credential.isPassword() || credential.isOf(cluster))) {
            continue;
        }
        const bool isPlural = credential.title.endsWith('s');
        const QString what = credential.isPassword() ? QString() : " --what " + credential.name;
        findings << Finding{
            Severity::Warning,
            cluster.name,
            capitalised(credential.title) + (isPlural ? " are overdue" : " is overdue"),
            "`hpcdeck rotate " + cluster.name + what + "` renews " + (isPlural ? "them." : "it."),
            (isPlural ? "They were set " : "It was set ") + relativeTime(credential.made(cluster)) +
                ", and may be " + counted(cluster.preferences.*credential.maxAgeDays, "day") + " old.",
            credential.isPassword() ? "overdue" : "overdue-" + credential.name};
    }
    return findings;
}

QList<Finding> rollFindings(const Cluster& cluster)
{
    const store::Roll& roll = cluster.roll;
    if (!roll) {
        return {};
    }
    QString evidence = QString("%1 done, %2 failed, %3 to go.")
                           .arg(slurm::hostsIn(roll.done).size())
                           .arg(roll.failed.size())
                           .arg(slurm::hostsIn(roll.waiting).size() + roll.working.size());
    if (!roll.working.isEmpty()) {
        evidence += " Out of service for it: " + slurm::briefHostList(roll.working.keys()) + '.';
    }
    const QString command = "`hpcdeck roll " + cluster.name;
    if (can(cluster, Ability::PauseRoll)) {
        return {{Severity::Info, cluster.name, "A rolling maintenance is under way",
                 command + " --pause` pauses it.", evidence, "rolling"}};
    }
    return {{Severity::Warning, cluster.name, "A rolling maintenance has stopped before its end",
             command + " --resume` goes on with it, and --abort gives it up.", evidence, "roll-stopped"}};
}

// An operation writes the backup as it ends, so a short lag is none.
QList<Finding> backupFindings(const Cluster& cluster, Status status)
{
    constexpr int secondsToWrite = 120;
    const store::BackupLag& lag = cluster.backupLag;
    const bool isLate = lag.since.isValid() && status != Status::Busy &&
                        lag.since.secsTo(QDateTime::currentDateTimeUtc()) > secondsToWrite;
    if (!isLate && lag.failure.isEmpty()) {
        return {};
    }
    return {{Severity::Warning, cluster.name, "The backup does not include the cluster's latest change",
             "Fix the cause, and run `hpcdeck backup` again. `hpcdeck watch` also tries again.",
             lag.failure.isEmpty() ? "hpcdeck was stopped before it had updated the backup." : lag.failure,
             "backup-outdated"}};
}

QList<Finding> expiryFindings(const Cluster& cluster)
{
    constexpr int daysOfNotice = 3;
    const QDateTime now = QDateTime::currentDateTimeUtc();
    const QDateTime expiry = cluster.expiry();
    if (!expiry.isValid() || cluster.deployment.stopped || expiry > now.addDays(daysOfNotice)) {
        return {};
    }
    const QString extension =
        "To keep it longer, run `hpcdeck set --cluster " + cluster.name + " expires 30d`.";
    if (cluster.preferences.isDrainedForExpiry && expiry <= now) {
        return {{Severity::Warning, cluster.name, "It has expired, and waits for its running jobs", extension,
                 "No new job starts. At " + zonedTime(cluster.endOfGrace()) +
                     ", those that still run are requeued, and it is stopped.",
                 "expiry-waiting"}};
    }
    const QString fate =
        can(cluster, Ability::Stop)
            ? "`hpcdeck watch` stops it then, once its jobs have ended, and keeps its files. "
            : "hpcdeck cannot stop it. ";
    return {{Severity::Warning,
             cluster.name,
             (expiry > now ? "It expires at " : "It expired at ") + zonedTime(expiry),
             fate + extension,
             {},
             "expiring"}};
}

} // namespace

QString nameOf(Status status)
{
    static const QStringList names{"ready", "busy", "interrupted", "failed", "stopped"};
    return names[static_cast<int>(status)];
}

Status statusOf(const store::PendingOperation& unfinished)
{
    return unfinished.failure.isEmpty() ? Status::Interrupted : Status::Failed;
}

Status statusOf(const Cluster& cluster)
{
    if (store::Journal::isBusy(cluster.name)) {
        return Status::Busy;
    }
    if (cluster.pending) {
        return statusOf(cluster.pending);
    }
    const bool isStopped = cluster.deployment.stopped || local::LocalNodes(cluster).isStopped();
    return isStopped ? Status::Stopped : Status::Ready;
}

std::pair<Cluster, Status> withStatus(Cluster cluster, const store::Store& store)
{
    Status status = statusOf(cluster);
    if (status == Status::Interrupted) {
        cluster = store.find(cluster.name).value_or(cluster);
        status = statusOf(cluster);
    }
    return {cluster, status};
}

Error mustRecoverFirst(const Cluster& cluster)
{
    return {cluster.name + " has an unfinished " + cluster.pending.title() + '.',
            {},
            "Run `hpcdeck recover " + cluster.name + "` first."};
}

void requireNotStopped(const Cluster& cluster)
{
    if (cluster.deployment.stopped) {
        throw Error(cluster.name + " is stopped.", {}, "`hpcdeck start " + cluster.name + "` starts it.");
    }
}

QList<Finding> standingFindings(const Cluster& cluster, Status status)
{
    const QString operation = cluster.pending.title();
    const QString recover = "`hpcdeck recover " + cluster.name + '`';
    QList<Finding> findings;
    if (status == Status::Interrupted) {
        const bool finishesItself = operation == "renewal" && can(cluster, Ability::ProveRenewal);
        const QString unasked = " So does the watch or a console, once Vault and the head answer.";
        findings << Finding{Severity::Critical,
                            cluster.name,
                            "Its " + operation + " was interrupted",
                            recover + " finishes it." + (finishesItself ? unasked : ""),
                            finishesItself ? "The password in Vault may not be the one on the head." : "",
                            "interrupted"};
    } else if (status == Status::Failed) {
        findings << Finding{Severity::Critical,
                            cluster.name,
                            "Its " + operation + " failed",
                            "Fix the cause, and " + recover + " finishes it. It can also be destroyed.",
                            cluster.pending.failure,
                            "failed"};
    } else if (status == Status::Stopped && !cluster.deployment.stopped) {
        findings << Finding{Severity::Critical,
                            cluster.name,
                            "It is stopped",
                            recover + " starts it again, with /home as it was.",
                            "Its head is not running, as after a reboot of this machine.",
                            "stopped"};
    }
    findings << overdueFindings(cluster) << expiryFindings(cluster) << rollFindings(cluster)
             << backupFindings(cluster, status);
    return findings;
}

} // namespace hpcdeck::cluster
