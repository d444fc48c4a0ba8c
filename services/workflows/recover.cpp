#include "services/workflows/recover.h"

#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/core/log.h"
#include "services/core/record.h"
#include "services/credentials/rotate.h"
#include "services/deploy/access.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/cloud_survey.h"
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
    return cluster.pending.operation == "create" && cluster.deployment.encrypted &&
           cluster.access.host.isEmpty() &&
           !operation.vault().metadata(deploy::passphraseRef(cluster.deployment));
}

// The plan may have to log in on a node that has missed a renewal.
void catchUpFirst(deploy::Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const bool hasFailed = !cluster.pending.failure.isEmpty() && cluster.pending.operation != "create";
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
    const providers::Provider& provider = cluster::providerOf(cluster);
    if (workLeftOn(cluster).operation == "destroy") {
        deploy::tearDown(operation);
        return;
    }
    if (workLeftOn(cluster).operation == "stop") {
        deploy::stopNodes(operation, busyNodes);
        return;
    }
    if (cluster.pending.operation == "rotate") {
        provider.start(cluster, operation.progress);
        if (!deploy::isOlderThanHead(operation)) {
            credentials::completeRenewal(operation);
        }
        if (!cluster.pending) {
            return;
        }
    }
    store::PendingOperation left = workLeftOn(cluster);
    if (cluster.deployment.stopped || left.operation == "start") {
        deploy::startWhatWasStopped(operation);
    }
    if (deploy::isOlderThanHead(operation)) {
        deploy::takeFromHead(operation);
        left = cluster.pending;
    }

    if (wasNeverApplied(operation)) {
        operation.generatePassphrase();
    }
    if (provider.runsNodesOf(operation.folder().module())) {
        provider.requireUsable();
    }
    provider.prepare(cluster, operation.progress);
    operation.initialise();
    const store::PendingOperation what{.operation = left ? left.operation : "recovery",
                                       .replace = left.replace};
    catchUpFirst(operation);
    deploy::converge(operation, what, {.title = "Recover " + cluster.name + '?', .busyNodes = busyNodes});
    // A head that this has started could not be asked before.
    if (deploy::isOlderThanHead(operation)) {
        finishWhatIsLeft(operation, busyNodes);
    }
}

QList<Finding> disagreementsIn(const deploy::CloudSurvey& survey, const QString& recover)
{
    QList<Finding> findings;
    for (const providers::CloudResource& resource : survey.unlisted()) {
        findings << Finding{.severity = Severity::Critical,
                            .subject = deploy::describe(resource),
                            .message = "It exists in the cloud, and the state lacks it",
                            .advice = "It may be billed. " + recover + " deletes it if you agree.",
                            .kind = "stray"};
    }
    for (const QString& address : survey.vanished()) {
        findings << Finding{.severity = Severity::Critical,
                            .subject = address,
                            .message = "It was deleted in the cloud",
                            .advice = recover + " makes it again.",
                            .kind = "differs"};
    }
    return findings;
}

QList<Finding> stoppedParts(const Cluster& cluster, const QString& recover)
{
    const providers::Provider& provider = cluster::providerOf(cluster);
    QList<Finding> findings;
    for (const QString& node : provider.stoppedNodes(cluster)) {
        findings << Finding{.severity = Severity::Critical,
                            .subject = node,
                            .message = node + " is not running",
                            .advice = recover + " starts it again.",
                            .kind = "stopped"};
    }
    if (findings.isEmpty() && provider.isStopped(cluster)) {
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
        deploy::findLeftovers(operation);
        const std::optional<deploy::CloudSurvey> survey = deploy::CloudSurvey::take(operation);
        if (survey) {
            survey->supersedeRecord();
            findings << disagreementsIn(*survey, recover);
        }
        for (const QString& address : cluster.deployment.leftovers.keys()) {
            findings << Finding{.severity = Severity::Critical,
                                .subject = address,
                                .message = "A killed run began it, and the state lacks it",
                                .advice = deploy::describeLeftover(cluster, address),
                                .kind = "stray"};
        }
        if (!cluster.deployment.stopped) {
            findings << stoppedParts(cluster, recover);
        }
        // No plan can be made until those are out of the state.
        if (survey && !survey->vanished().isEmpty()) {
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
