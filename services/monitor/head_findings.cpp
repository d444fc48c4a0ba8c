#include "services/monitor/head_findings.h"

#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/deploy/revision.h"
#include "services/slurm/health.h"
#include "services/slurm/queries/head.h"

namespace hpcdeck::monitor {
namespace {

using slurm::queries::Disk;

constexpr qint64 secondsOfNotice = 86'400;

// A disk's room, or its inodes.
struct DiskSpace {
    qint64 used = 0;
    qint64 free = 0;
    qint64 empty = 0; // Less than this is none.
    qint64 low = 0;
    std::optional<qint64> secondsLeft;

    bool isGone() const { return free < empty; }
    bool isGoing() const
    {
        const bool isLow = free < low && free * 9 < used;
        return isLow || (free * 4 < used && secondsLeft.value_or(secondsOfNotice) < secondsOfNotice);
    }
    QString forecast() const
    {
        return secondsLeft && !isGone() ? " At the present rate that lasts " + duration(*secondsLeft) + '.'
                                        : QString();
    }
};

QList<Finding> findingsAbout(const Disk& disk, const QDateTime& time, const Cluster& cluster,
                             const store::History& history)
{
    const bool isHome = disk.use == "home";
    const QString subject = isHome ? "/home" : "StateSaveLocation";
    const QString loss = isHome ? "jobs cannot write their output" : "the controller cannot keep new jobs";
    const QString folders = isHome ? "/home/*" : "/var/* /home";
    const DiskSpace room{disk.usedMb, disk.freeMb, 64, 1024,
                         history.secondsUntilFull(cluster.name, disk.use, disk.freeMb, time)};
    const DiskSpace inodes{
        disk.usedInodes, disk.freeInodes, 100, 100'000,
        history.secondsUntilFull(cluster.name, disk.use + " inodes", disk.freeInodes, time)};
    QList<Finding> findings;
    if (room.isGone() || room.isGoing()) {
        findings << Finding{.severity = room.isGone() ? Severity::Critical : Severity::Warning,
                            .subject = subject,
                            .message =
                                room.isGone() ? "Its disk is full, so " + loss : "Its disk is nearly full",
                            .advice = "`sudo du -shx " + folders + "` on the head shows what takes the most.",
                            .evidence = megabytes(disk.freeMb) + " is left." + room.forecast(),
                            .kind = disk.use + "-full"};
    }
    // Some file systems have no fixed number.
    if (disk.usedInodes > 0 && (inodes.isGone() || inodes.isGoing())) {
        findings << Finding{
            .severity = inodes.isGone() ? Severity::Critical : Severity::Warning,
            .subject = subject,
            .message = inodes.isGone() ? "Its disk has no inodes left, so " + loss
                                       : "Its disk is running out of inodes",
            .advice = "`sudo du -sx --inodes " + folders + "` on the head shows where most files are.",
            .evidence =
                "There is room for " + counted(disk.freeInodes, "more file") + '.' + inodes.forecast(),
            .kind = disk.use + "-inodes"};
    }
    return findings;
}

Finding acceptsNoJob(const QString& advice, const QString& evidence)
{
    return {Severity::Critical, "slurmctld",     "The controller answers, but can accept no job", advice,
            evidence,           "accepts-no-job"};
}

} // namespace

QList<Finding> findingsOnHead(const slurm::Snapshot& snapshot, const Cluster& cluster,
                              const store::History& history)
{
    QList<Finding> findings;
    const QDateTime time = snapshot.results.value(&slurm::queries::head()).time;
    for (slurm::queries::Head head : snapshot.rows(slurm::queries::head())) {
        for (const Disk& disk : std::as_const(head.disks)) {
            findings << findingsAbout(disk, time, cluster, history);
        }
        if (!head.stateFault.isEmpty()) {
            findings << acceptsNoJob("Free room in its StateSaveLocation, or let the user slurm write there.",
                                     "It cannot write a job's script: " + head.stateFault + '.');
        }
        if (head.revision > deploy::DeploymentFolder(cluster.deployment).revision()) {
            findings << deploy::olderThanHeadFinding(cluster);
        }
        head.outdatedNodes.removeIf(
            [&](const QString& node) { return !cluster.deployment.spec.hasComputeNode(node); });
        if (!head.outdatedNodes.isEmpty()) {
            findings << slurm::aboutNodes({Severity::Warning,
                                           {},
                                           "down at a renewal or a change of users, and not up to date",
                                           "`hpcdeck recover " + cluster.name +
                                               "` or `hpcdeck watch` sees to it once they answer. "
                                               "/var/log/hpc-access.log on the head tells why they did not.",
                                           {},
                                           "behind"},
                                          head.outdatedNodes);
        }
    }
    for (const slurm::queries::JobRoom& room : snapshot.rows(slurm::queries::jobRoom())) {
        // Slurm refuses the job that would reach the limit.
        if (room.most > 0 && room.jobs + 1 >= room.most) {
            findings << acceptsNoJob(
                "Cancel jobs that will not run, or raise MaxJobCount and restart slurmctld.",
                "It holds " + counted(room.jobs, "job") + ", and MaxJobCount is " + grouped(room.most) + '.');
        }
    }
    return findings;
}

QList<Finding> findingsOnToken(const Cluster& cluster, Services& services)
{
    QDateTime end;
    try {
        if (!cluster.credentialsRef.isEmpty()) {
            end = services.vault(cluster).session().endOfGivenToken();
        }
    } catch (const Error&) {
        return {};
    }
    if (!end.isValid() || QDateTime::currentDateTimeUtc().secsTo(end) > secondsOfNotice) {
        return {};
    }
    return {{Severity::Warning,
             "Vault",
             "The Vault token ends at " + zonedTime(end) + ", and cannot be renewed",
             "Log in to Vault again, or give hpcdeck an AppRole. Without a token it cannot log in to the "
             "cluster.",
             {},
             "token-expiring"}};
}

} // namespace hpcdeck::monitor
