#include "services/workflows/recover.h"

#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/core/log.h"
#include "services/core/record.h"
#include "services/credentials/rotate.h"
#include "services/deploy/access.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/converge.h"
#include "services/deploy/leftovers.h"
#include "services/deploy/power.h"
#include "services/deploy/revision.h"
#include "services/deploy/tear_down.h"

namespace hpcdeck::workflows {
namespace {

// The passphrase is written just before the first apply.
bool wasNeverApplied(const deploy::Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    return cluster.pending.work == Work::Create && cluster.deployment.encrypted &&
           cluster.access.host.isEmpty() &&
           !operation.vault().metadata(deploy::passphraseRef(cluster.deployment));
}

// The plan may have to log in on a node that has missed a renewal.
void catchUpFirst(deploy::Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const bool hasFailed = !cluster.pending.failure.isEmpty() && cluster.pending.work != Work::Create;
    if (!hasFailed || !cluster::can(cluster, cluster::Ability::ManageAccess)) {
        return;
    }
    try {
        deploy::catchUp(operation, deploy::OutdatedNodes::of(operation));
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        qCDebug(logs::deploy) << "no node was brought up to date first:" << error.summary();
    }
}

store::PendingOperation workLeftOn(const Cluster& cluster)
{
    store::PendingOperation left = cluster.pending;
    // A whole plan completes a change of access too.
    if (!left.earlier.isEmpty()) {
        fromJson(cluster.pending.earlier, left);
    }
    return left;
}

void finishWhatIsLeft(deploy::Operation& operation, const QString& busyNodes)
{
    const Cluster& cluster = operation.cluster;
    if (workLeftOn(cluster).work == Work::Destroy) {
        deploy::tearDown(operation, workLeftOn(cluster).keepsHome);
        return;
    }
    if (workLeftOn(cluster).work == Work::Stop) {
        deploy::stopNodes(operation, busyNodes);
        return;
    }
    if (cluster.pending.work == Work::Rotate) {
        local::LocalNodes(cluster).start(operation.progress);
        if (!deploy::isOlderThanHead(operation)) {
            credentials::completeRenewal(operation);
        }
        if (!cluster.pending) {
            return;
        }
    }
    store::PendingOperation left = workLeftOn(cluster);
    if (cluster.deployment.stopped || left.work == Work::Start) {
        deploy::startWhatWasStopped(operation);
    }
    if (deploy::isOlderThanHead(operation)) {
        deploy::takeFromHead(operation);
        left = cluster.pending;
    }

    if (wasNeverApplied(operation)) {
        operation.generatePassphrase();
    }
    if (local::runsNodesOf(operation.folder().module())) {
        local::requireUsable();
    }
    local::LocalNodes(cluster).buildImage(operation.progress);
    operation.initialise();
    const store::PendingOperation what{.work = left ? left.work : Work::Recovery, .replace = left.replace};
    catchUpFirst(operation);
    deploy::converge(operation, what, {.title = "Recover " + cluster.name + '?', .busyNodes = busyNodes});
    // A head that this has started could not be asked before.
    if (deploy::isOlderThanHead(operation)) {
        finishWhatIsLeft(operation, busyNodes);
    }
}

QList<Finding> stoppedParts(const Cluster& cluster, const QString& recover)
{
    QList<Finding> findings;
    for (const QString& node : local::LocalNodes(cluster).stoppedNodes()) {
        findings << Finding{.severity = Severity::Critical,
                            .subject = node,
                            .message = node + " is not running",
                            .advice = recover + " starts it again.",
                            .kind = "stopped"};
    }
    if (findings.isEmpty() && local::LocalNodes(cluster).isStopped()) {
        findings << Finding{.severity = Severity::Critical,
                            .subject = cluster.name,
                            .message = "The SSH port is not open",
                            .advice = recover + " opens it again.",
                            .kind = "stopped"};
    }
    return findings;
}

} // namespace

void recover(const QString& name, const QString& busyNodes, Services& services, Progress& progress)
{
    deploy::requireWayWithBusyNodes(busyNodes);
    deploy::Operation::run({.cluster = name, .operation = "recover"}, services, progress,
                           [&](deploy::Operation& operation) { finishWhatIsLeft(operation, busyNodes); });
}

QList<Finding> drift(const QString& name, Services& services, Progress& progress)
{
    QList<Finding> findings;
    deploy::Operation::look(name, services, progress, [&](deploy::Operation& operation) {
        const Cluster& cluster = operation.cluster;
        const QString recover = "`hpcdeck recover " + name + '`';
        if (cluster.pending) {
            findings << cluster::standingFindings(cluster, cluster::statusOf(cluster.pending)).first();
        }
        // Its state says nothing of how the cluster should be.
        if (deploy::isOlderThanHead(operation)) {
            findings << deploy::olderThanHeadFinding(cluster);
            return;
        }
        const deploy::Leftovers leftovers(operation);
        findings << leftovers.findings();
        if (!cluster.deployment.stopped) {
            findings << stoppedParts(cluster, recover);
        }
        if (leftovers.blocksPlans()) {
            return;
        }
        for (const Change& change : operation.plan().changes) {
            findings << Finding{.severity = Severity::Warning,
                                .subject = change.address,
                                .message = "A plan would " + change.verb() + ": " + change.title,
                                .advice = recover + " shows that plan, and applies it if you agree.",
                                .kind = "differs"};
        }
    });
    return findings;
}

} // namespace hpcdeck::workflows
