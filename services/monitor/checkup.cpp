#include "services/monitor/checkup.h"

#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/monitor/acknowledge.h"
#include "services/monitor/entry_findings.h"
#include "services/monitor/head_findings.h"
#include "services/monitor/node_checks.h"
#include "services/monitor/outbox.h"
#include "services/monitor/own_effects.h"
#include "services/monitor/power_findings.h"
#include "services/monitor/scheduler_findings.h"
#include "services/slurm/health.h"
#include "services/slurm/queries/head.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/waiting.h"

namespace hpcdeck::monitor {

namespace {

// One look has no counts of its own to compare with, so it takes those of the last.
QList<Finding> findingsOfOneLook(const slurm::Snapshot& snapshot, const jobs::Reader& reader)
{
    const store::LastSeen& lastSeen = reader.services.lastSeen;
    const store::Counts earlier = lastSeen.counts(reader.cluster.name);
    for (const slurm::queries::Statistics& statistics : snapshot.rows(slurm::queries::statistics())) {
        if (areWorthKeeping(statistics, earlier)) {
            lastSeen.setCounts(reader.cluster.name, countsOf(statistics));
        }
    }
    JobWatch jobs;
    jobs.look(reader);
    return findingsIn(snapshot, earlier, jobs, reader.cluster, reader.services);
}

} // namespace

slurm::Queries queriesForFindings(const Cluster& cluster)
{
    slurm::Queries queries = slurm::queries::essential()
                             << &slurm::queries::privacy() << &slurm::queries::statistics();
    if (cluster::kindOf(cluster).answersForNodes()) {
        queries << &slurm::queries::head() << &slurm::queries::jobRoom();
    }
    return queries;
}

QList<Finding> findingsIn(const slurm::Snapshot& snapshot, const store::Counts& earlier, const JobWatch& jobs,
                          const Cluster& cluster, Services& services)
{
    QList<Finding> findings = slurm::diagnose(snapshot, cluster::isLocal(cluster));
    QStringList missing = cluster.deployment.spec.computeNodes();
    missing.removeIf([&](const QString& name) { return snapshot.node(name) != nullptr; });
    // The nodes that those jobs lack may be on their way.
    if (!missing.isEmpty() || cluster.pending) {
        findings.removeIf(
            [](const Finding& finding) { return slurm::isAboutPartitionSize(finding.jobReason); });
    }
    const bool isBusy = store::Journal::isBusy(cluster.name);
    // An operation that has stopped halfway is a finding of its own.
    if (!missing.isEmpty() && (isBusy || !cluster.pending)) {
        findings << slurm::aboutNodes({Severity::Critical,
                                       {},
                                       "deployed, but unknown to Slurm",
                                       "Check the nodes from the inside, or replace them.",
                                       {},
                                       "unregistered"},
                                      missing);
    }
    findings << findingsOnHead(snapshot, cluster, services.history) << findingsOnToken(cluster, services)
             << findingsOnPowerSaving(snapshot, cluster);
    findings = jobs.findingsIn(snapshot) + findings;
    for (const slurm::queries::Statistics& statistics : snapshot.rows(slurm::queries::statistics())) {
        findings << findingsOnScheduler(statistics, earlier);
    }
    noteSetUpIsOver(cluster, services);
    spareIdlePool(findings, cluster);
    holdBackOwnEffects(findings, cluster, isBusy);
    applyAcknowledgements(findings, migrateAcknowledgements(cluster, findings, snapshot, services));
    return findings;
}

Finding findingOf(const Error& error, const Cluster& cluster)
{
    if (isDueToSetUp(error, cluster)) {
        return findingOfSetUp(error, cluster);
    }
    const bool isController = error.topic() == Error::Topic::Controller;
    return {Severity::Critical, isController ? "slurmctld" : cluster.name,  error.summary(), error.advice(),
            error.why(),        isController ? "controller" : "unreachable"};
}

QList<Finding> checkUp(const Cluster& cluster, bool fromInside, Services& services, Progress& progress)
{
    const cluster::Status status = cluster::statusOf(cluster);
    QList<Finding> findings;
    const bool isStopped = status == cluster::Status::Stopped || cluster.deployment.stopped;
    if (!isStopped && cluster::can(cluster, cluster::Ability::ListComponents)) {
        try {
            findings = findingsInKubernetes(cluster, services, progress);
        } catch (const Error& error) {
            progress.throwIfCancelled();
            findings << findingOf(error, cluster);
        }
    } else if (!isStopped && !cluster.access.host.isEmpty()) {
        slurm::SharedSnapshot snapshot;
        try {
            slurm::Slurm slurm = cluster::connectTo(cluster, services, progress);
            try {
                snapshot = slurm.snapshot(progress, queriesForFindings(cluster));
                services.history.record(cluster.name, *snapshot);
                findings << findingsOfOneLook(*snapshot, {cluster, services, &slurm, progress});
            } catch (const Error& error) {
                // With the controller down, the nodes can still be asked why.
                findings << findingOf(error, cluster);
            }
            if (fromInside) {
                findings << checkNodes(cluster, snapshot.get(), services, progress);
            }
        } catch (const Error& error) {
            if (error.kind() == Error::Kind::Input) {
                throw;
            }
            findings << findingOf(error, cluster);
        }
        progress.throwIfCancelled();
        findings << findingsOnBill(snapshot.get(), cluster, services, progress);
        holdBackOwnEffects(findings, cluster, status == cluster::Status::Busy);
        applyAcknowledgements(findings, services.store.cluster(cluster.name));
        services.lastSeen.setHealth(cluster.name, store::Health::of(findings));
    }
    findings = cluster::standingFindings(cluster, status) + findings + findingsOnDelivery(services.store);
    for (Finding& finding : findings) {
        finding.cluster = cluster.name;
    }
    applyAcknowledgements(findings, services.store.cluster(cluster.name));
    return findings;
}

} // namespace hpcdeck::monitor
