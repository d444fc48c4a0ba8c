#include "services/monitor/checkup.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/monitor/node_checks.h"
#include "services/slurm/health.h"
#include "services/slurm/queries/home_disk.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/waiting.h"

namespace hpcdeck::monitor {
namespace {

QList<Finding> findingsAbout(const slurm::queries::Disk& home)
{
    const bool isFull = home.freeMb < 64;
    const bool isNearlyFull = home.freeMb < 1024 && home.freeMb * 9 < home.usedMb;
    if (!isFull && !isNearlyFull) {
        return {};
    }
    return {{.severity = isFull ? Severity::Critical : Severity::Warning,
             .subject = "/home",
             .message =
                 isFull ? "Its disk is full, so jobs cannot write their output" : "Its disk is nearly full",
             .advice = "`sudo du -sh /home/*` on the head shows who has the most.",
             .evidence = megabytes(home.freeMb) + " is left.",
             .kind = "home-full"}};
}

} // namespace

slurm::Queries queriesForFindings(const Cluster& cluster)
{
    slurm::Queries queries = slurm::queries::essential() << &slurm::queries::privacy();
    if (cluster::kindOf(cluster).answersForNodes()) {
        queries << &slurm::queries::homeDisk();
    }
    return queries;
}

QList<Finding> findingsIn(const slurm::Snapshot& snapshot, const Cluster& cluster)
{
    QList<Finding> findings = slurm::diagnose(snapshot, cluster::providerOf(cluster).isOneMachine());
    QStringList missing = cluster.deployment.computeNodes;
    missing.removeIf([&](const QString& name) { return snapshot.node(name) != nullptr; });
    // The nodes that those jobs lack may be on their way.
    if (!missing.isEmpty() || cluster.unfinished) {
        findings.removeIf(
            [](const Finding& finding) { return slurm::isAboutPartitionSize(finding.jobReason); });
    }
    if (!missing.isEmpty() && !cluster.unfinished) {
        findings << slurm::aboutNodes({Severity::Critical,
                                       {},
                                       "deployed, but unknown to Slurm",
                                       "Check the nodes from the inside, or replace them.",
                                       {},
                                       "unregistered"},
                                      missing);
    }
    for (const slurm::queries::Disk& home : snapshot.rows(slurm::queries::homeDisk())) {
        findings << findingsAbout(home);
    }
    slurm::sortByUrgency(findings);
    return findings;
}

Finding findingOf(const Error& error, const Cluster& cluster)
{
    const bool isController = error.topic() == Error::Topic::Controller;
    return {Severity::Critical, isController ? "slurmctld" : cluster.name,  error.summary(), error.advice(),
            error.why(),        isController ? "controller" : "unreachable"};
}

QList<Finding> checkUp(const Cluster& cluster, bool fromInside, Services& with, Progress& progress)
{
    const cluster::Status status = cluster::statusOf(cluster);
    QList<Finding> findings;
    const bool isStopped = status == cluster::Status::Stopped || cluster.deployment.stopped;
    if (!isStopped && !cluster.access.host.isEmpty()) {
        QStringList nodes = cluster.deployment.computeNodes;
        try {
            slurm::Slurm slurm = cluster::connectTo(cluster, with, progress);
            try {
                const slurm::SharedSnapshot snapshot = slurm.snapshot(progress, queriesForFindings(cluster));
                with.history.record(cluster.name, *snapshot);
                findings << findingsIn(*snapshot, cluster);
                nodes = nodesToCheck(cluster, snapshot.get());
            } catch (const Error& error) {
                // With the controller down, the nodes can still be asked why.
                findings << findingOf(error, cluster);
            }
            if (fromInside) {
                findings << checkNodes(cluster, nodes, with, progress);
            }
        } catch (const Error& error) {
            if (error.kind() == Error::Kind::Input) {
                throw;
            }
            findings << findingOf(error, cluster);
        }
        progress.throwIfCancelled();
        slurm::sortByUrgency(findings);
        with.lastSeen.setHealth(cluster.name, store::Health::of(findings));
    }
    findings = cluster::standingFindings(cluster, status) + findings;
    for (Finding& finding : findings) {
        finding.cluster = cluster.name;
    }
    slurm::sortByUrgency(findings);
    return findings;
}

} // namespace hpcdeck::monitor
