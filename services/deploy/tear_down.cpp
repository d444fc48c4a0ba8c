#include "services/deploy/tear_down.h"

#include "services/cluster/kind.h"
#include "services/cluster/manifest.h"
#include "services/core/log.h"
#include "services/deploy/cloud_order.h"
#include "services/deploy/imports.h"
#include "services/deploy/kept_home.h"
#include "services/deploy/leftovers.h"
#include "services/deploy/missing.h"
#include "services/deploy/needs.h"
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
    if (cluster.pending.work == Work::Create) {
        return folder.exists() && !folder.state().hasLocalState() && !folder.hasBackend();
    }
    return cluster.pending.work == Work::Destroy;
}

// Empty where OpenTofu cannot make one, and either the provider does without it or the folder is missing.
std::optional<tofu::Plan> planDestruction(Operation& operation)
{
    const DeploymentFolder folder = operation.folder();
    if (!folder.exists()) {
        return std::nullopt;
    }
    try {
        return operation.plan({.destroy = true});
    } catch (const Error& error) {
        const bool needsState = !cluster::isLocal(operation.cluster) || folder.hasBackend();
        if (needsState || folder.state().hasUnsaved() || error.kind() == Error::Kind::Cancelled) {
            throw;
        }
        operation.progress.warn(error.cause() +
                                "\nThe nodes and Vault entries are removed by the deployment's id instead.");
        return std::nullopt;
    }
}

void reviewDestruction(const Operation& operation, const std::optional<tofu::Plan>& plan,
                       const QStringList& doubts, const std::optional<Leftovers>& leftovers, bool keepsHome)
{
    const Cluster& cluster = operation.cluster;
    const cluster::Kind& kind = cluster::kindOf(cluster);
    QList<Change> changes = plan.value_or(tofu::Plan()).changes;
    const QString volume = cluster::Manifest(cluster.deployment).volume();
    changes.removeIf([&](const Change& change) { return keepsHome && change.address == volume; });
    if (leftovers) {
        for (const cloud::Resource& resource : leftovers->unlisted()) {
            changes << Change{resource.id, Change::Action::Destroy,
                              describe(resource) + ", which the state lacks"};
        }
    }
    QStringList warnings{kind.lossOnDestroy()};
    QString detail;
    if (keepsHome) {
        warnings = {"The credentials in Vault are lost for good."};
        detail = "The volume stays, with /home, the users, the queue and the history. `hpcdeck create NAME "
                 "--home-from " +
                 cluster.name + "` takes it up." +
                 (kind.isBilled(cluster) ? " It is billed until `hpcdeck home delete`." : "");
    }
    const bool isUp = !cluster.access.host.isEmpty() && !cluster.deployment.stopped &&
                      !local::LocalNodes(cluster).isStopped();
    if (isUp && cluster::can(cluster, cluster::Ability::Watch) && cluster.pending.work != Work::Destroy) {
        warnings << warningOfRunningJobs(cluster, {}, "will be killed", operation);
    }
    operation.progress.require({.title = "Destroy " + cluster.name + '?',
                                .detail = detail,
                                .changes = changes,
                                .warnings = warnings,
                                .word = cluster.name});
    requireConsentDespite(doubts,
                          "If you continue, hpcdeck deletes the resources that it can find, the cluster's "
                          "credentials and its state's passphrase. Anything else keeps running.",
                          operation);
    if (kind.isBilled(cluster)) {
        operation.progress.require(
            {.kind = Question::Kind::Consent,
             .title = "Delete the instances and disks of " + cluster.name + " in the cloud?",
             .detail = keepsHome ? "The cloud keeps only the volume." : "The cloud keeps no copy of them.",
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
    if (deployment.encrypted || deployment.hasSecretInputs || !deployment.secretOutputs.isEmpty() ||
        !deployment.logins.isEmpty()) {
        forgetSecrets(operation.vault(), deployment.id);
    }
    if (!deployment.adopted) {
        QDir(deployment.folder).removeRecursively();
    }
    QDir(runFolderOf(operation.cluster.name)).removeRecursively();
    operation.services.store.retire(operation.cluster.name);
}

void requireHomeToKeep(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    if (!cluster::can(cluster, cluster::Ability::KeepHome)) {
        const bool canMove = cluster::can(cluster, cluster::Ability::MoveHome);
        throw Error::input("The /home of " + cluster.name + " is on no volume, so it cannot be kept.", {},
                           canMove ? "`hpcdeck upgrade " + cluster.name + " --move-home` moves it to one."
                                   : "Copy its files first.");
    }
    operation.folder().requireExists();
    if (!cluster::isLocal(cluster) && !projectOf(cluster, operation.services, operation.progress)) {
        throw Error::input(cluster.name + " has no cloud account in hpcdeck.",
                           "Its volume is marked through the cloud's API.",
                           "Detach it, and adopt it again with `hpcdeck adopt --account`.");
    }
}

} // namespace

void tearDown(Operation& operation, bool keepsHome, const std::function<void()>& whileItRuns)
{
    const Cluster& cluster = operation.cluster;
    std::optional<tofu::Plan> plan;
    std::optional<Leftovers> leftovers;
    QStringList doubts;
    const bool mayHaveResources = !hasNoResources(operation);
    // Without the passphrase, a destroy has come past the keeping.
    keepsHome = keepsHome && mayHaveResources;
    if (keepsHome) {
        requireHomeToKeep(operation);
    }
    if (mayHaveResources) {
        if (operation.folder().exists()) {
            requirePrograms(cluster);
            pinInputs(operation, true);
            importWhatWasBegun(operation);
        }
        leftovers.emplace(operation).correctState();
        leftovers->includeAutoscaledNodes();
        if (keepsHome) {
            leftovers->spareVolume();
        }
        plan = planDestruction(operation);
        doubts = doubtsAboutDestroying(operation, plan);
    }
    qCDebug(logs::deploy) << "destroying" << cluster.name << "with a plan:" << plan.has_value()
                          << "doubts:" << doubts.size();
    reviewDestruction(operation, plan, doubts, leftovers, keepsHome);
    // An instance that the state lacks would keep its network from being deleted.
    if (leftovers) {
        leftovers->requireOthersDeleted();
    }

    whileItRuns();
    operation.begin({.work = Work::Destroy, .keepsHome = keepsHome});
    if (keepsHome) {
        keepHome(operation);
    }
    // The state has changed under the reviewed plan. This one is the same, less the volume.
    if (keepsHome && !cluster::isLocal(cluster)) {
        plan = planDestruction(operation);
    }
    if (leftovers && !leftovers->unlisted().isEmpty()) {
        leftovers->deleteUnlisted();
    }
    if (plan) {
        operation.apply(*plan);
    }
    operation.progress.step("Removing what is left");
    if (leftovers) {
        leftovers->deleteUnlisted();
    }
    local::LocalNodes(cluster).sweepAll(operation.progress);
    sweepEntries(operation);
    forgetDeployment(operation);
}

} // namespace hpcdeck::deploy
