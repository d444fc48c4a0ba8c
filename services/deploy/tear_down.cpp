#include "services/deploy/tear_down.h"

#include "services/cluster/kind.h"
#include "services/core/log.h"
#include "services/deploy/cloud_survey.h"
#include "services/deploy/leftovers.h"
#include "services/deploy/missing.h"
#include "services/deploy/running_jobs.h"
#include "services/deploy/secret_inputs.h"

#include <QDir>

namespace hpcdeck::deploy {
namespace {

// The passphrase is written before anything is made, and deleted after all is gone.
bool hasNoResources(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    if (!cluster.deployment.encrypted || operation.vault().metadata(passphraseRef(cluster.deployment))) {
        return false;
    }
    const DeploymentFolder folder = operation.folder();
    if (folder.state().hasUnsaved()) {
        return false;
    }
    if (cluster.pending.operation == "create") {
        return folder.exists() && !folder.state().hasLocalState() && !folder.hasBackend();
    }
    return cluster.pending.operation == "destroy";
}

// Empty where OpenTofu cannot make one, and either the provider does without it or the folder is missing.
std::optional<tofu::Plan> planDestruction(Operation& operation)
{
    const DeploymentFolder folder = operation.folder();
    if (!folder.exists()) {
        return std::nullopt;
    }
    findLeftovers(operation);
    try {
        return operation.plan({.destroy = true});
    } catch (const Error& error) {
        const bool needsState = !cluster::providerOf(operation.cluster).canRemoveAll() || folder.hasBackend();
        if (needsState || folder.state().hasUnsaved() || error.kind() == Error::Kind::Cancelled) {
            throw;
        }
        operation.progress.warn(error.cause() +
                                "\nThe nodes and Vault entries are removed by the deployment's id instead.");
        return std::nullopt;
    }
}

void reviewDestruction(const Operation& operation, const std::optional<tofu::Plan>& plan,
                       const QStringList& doubts, const std::optional<CloudSurvey>& survey)
{
    const Cluster& cluster = operation.cluster;
    const cluster::Kind& kind = cluster::kindOf(cluster);
    QList<Change> changes = plan.value_or(tofu::Plan()).changes;
    if (survey) {
        for (const providers::CloudResource& resource : survey->unlisted()) {
            changes << Change{resource.id, Change::Action::Destroy,
                              describe(resource) + ", which the state lacks"};
        }
    }
    QStringList warnings{kind.lossOnDestroy()};
    const bool isUp = !cluster.access.host.isEmpty() && !cluster.deployment.stopped &&
                      !cluster::providerOf(cluster).isStopped(cluster);
    if (isUp && cluster::can(cluster, cluster::Ability::Watch) && cluster.pending.operation != "destroy") {
        warnings << warningOfRunningJobs(cluster, {}, "will be killed", operation);
    }
    operation.progress.require({.title = "Destroy " + cluster.name + '?',
                                .changes = changes,
                                .warnings = warnings,
                                .word = cluster.name});
    requireConsentDespite(doubts,
                          "Going on removes what can be found, and deletes its credentials and its state's "
                          "passphrase. The rest is left running.",
                          operation);
    if (kind.isBilled(cluster)) {
        operation.progress.require(
            {.kind = Question::Kind::Consent,
             .title = "Delete the instances and disks of " + cluster.name + " in the cloud?",
             .detail = "The cloud keeps no copy of them.",
             .consent = "destroy-cloud"});
    }
}

// For entries that a killed run wrote and the state lacks.
void sweepEntries(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    QStringList paths{cluster.credentialsRef, cluster.adminRef};
    for (const QString& user : cluster.deployment.users.keys()) {
        paths << cluster.entryOf(user);
    }
    for (const QString& path : std::as_const(paths)) {
        if (path.isEmpty()) {
            continue;
        }
        const std::optional<vault::VaultEntry> entry = operation.vault().metadata(path);
        if (entry &&
            (entry->fact("deployment_id") == cluster.deployment.resourceId || entry->facts.isEmpty())) {
            operation.vault().purge(path);
        }
    }
}

void forgetDeployment(const Operation& operation)
{
    const store::Deployment& deployment = operation.cluster.deployment;
    if (deployment.encrypted) {
        operation.vault().purge(passphraseRef(deployment));
    }
    // Only now, as a destroy that is run again needs them for as long as it can read the state.
    if (deployment.encrypted || deployment.hasSecretInputs || !deployment.secretOutputs.isEmpty()) {
        forgetSecrets(operation.vault(), deployment.id);
    }
    if (!deployment.adopted) {
        QDir(deployment.folder).removeRecursively();
    }
    QDir(runFolderOf(operation.cluster.name)).removeRecursively();
    operation.services.store.remove(operation.cluster.name);
}

} // namespace

void tearDown(Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    std::optional<tofu::Plan> plan;
    QStringList doubts;
    const bool mayHaveResources = !hasNoResources(operation);
    const std::optional<CloudSurvey> survey = mayHaveResources ? CloudSurvey::take(operation) : std::nullopt;
    if (survey) {
        survey->correctState();
    }
    if (mayHaveResources) {
        plan = planDestruction(operation);
        doubts = doubtsAboutDestroying(operation, plan);
    }
    qCDebug(logs::deploy) << "destroying" << cluster.name << "with a plan:" << plan.has_value()
                          << "doubts:" << doubts.size();
    reviewDestruction(operation, plan, doubts, survey);
    if (survey) {
        survey->supersedeRecord();
    }
    // An instance that the state lacks would keep its network from being deleted.
    requireLeftoversDeleted(operation);

    operation.begin({"destroy"});
    if (survey && !survey->unlisted().isEmpty()) {
        survey->deleteUnlisted();
    }
    if (plan) {
        operation.apply(*plan);
    }
    operation.progress.step("Removing what is left");
    if (survey) {
        survey->deleteUnlisted();
    }
    cluster::providerOf(cluster).removeAll(cluster, operation.progress);
    sweepEntries(operation);
    forgetDeployment(operation);
}

} // namespace hpcdeck::deploy
