#include "services/workflows/checkup.h"

#include "services/slurm/health.h"
#include "services/workflows/node_checks.h"

namespace hpcdeck {

QList<Finding> findingsIn(const Snapshot& snapshot, const Cluster& cluster)
{
    // A local cluster is known by its Vault path too, where it is attached.
    QList<Finding> findings = diagnose(snapshot, cluster.isLocal() || cluster.credentialsRef.startsWith("secret/local/"));
    QStringList missing = cluster.deployment.computeNodes;
    missing.removeIf([&](const QString& name) { return snapshot.node(name) != nullptr; });
    if (!missing.isEmpty() && !cluster.unfinished) {
        findings << aboutNodes({Severity::Critical,
                                {},
                                "deployed, but unknown to Slurm",
                                "Check the nodes from the inside, or replace them.",
                                {},
                                "unregistered"},
                               missing);
    }
    sortByUrgency(findings);
    return findings;
}

Finding findingOf(const Error& error, const Cluster& cluster)
{
    const bool isController = error.topic() == "controller";
    return {Severity::Critical, isController ? "slurmctld" : cluster.name,  error.summary(), error.advice(),
            error.why(),        isController ? "controller" : "unreachable"};
}

QList<Finding> checkUp(const Cluster& cluster, bool fromInside, Services& with, Progress& progress)
{
    const Status status = statusOf(cluster);
    QList<Finding> findings = standingFindings(cluster, status);
    if (status != Status::Stopped && !cluster.access.host.isEmpty()) {
        QStringList nodes = cluster.deployment.computeNodes;
        try {
            Slurm slurm = connectTo(cluster, with, progress);
            try {
                const SharedSnapshot snapshot = slurm.snapshot(progress);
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
    }
    progress.throwIfCancelled();
    for (Finding& finding : findings) {
        finding.cluster = cluster.name;
    }
    sortByUrgency(findings);
    return findings;
}

} // namespace hpcdeck
