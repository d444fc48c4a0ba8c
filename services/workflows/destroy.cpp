#include "services/workflows/destroy.h"

#include "services/workflows/local_nodes.h"
#include "services/workflows/secret_inputs.h"
#include "services/workflows/strays.h"

#include <QDir>

namespace hpcdeck {
namespace {

// Empty where OpenTofu has nothing to do or, on this machine, cannot do it and is not needed.
std::optional<Plan> planDestruction(Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const bool hasState = QFileInfo(cluster.deployment.folder + "/terraform.tfstate").size() > 0 || operation.folder().hasBackend();
    // The passphrase is written before anything is made, and deleted after all is gone.
    const bool hasPassphrase = !cluster.deployment.encrypted || operation.vault().metadata(passphraseRef(cluster.deployment));
    if (!hasPassphrase && (cluster.unfinished.operation == "destroy" || (cluster.unfinished.operation == "create" && !hasState))) {
        return std::nullopt;
    }
    try {
        return operation.plan({.destroy = true});
    } catch (const Error& error) {
        if (!cluster.isLocal() || operation.folder().hasBackend() || error.kind() == Error::Kind::Cancelled) {
            throw;
        }
        operation.progress.warn(error.cause() + "\nThe nodes and Vault entries are removed by the deployment's id instead.");
        return std::nullopt;
    }
}

// For entries that a killed run wrote and the state lacks.
void sweepEntries(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    for (const QString& path : {cluster.credentialsRef, cluster.adminRef}) {
        const std::optional<VaultEntry> entry = path.isEmpty() ? std::nullopt : operation.vault().metadata(path);
        if (entry && (entry->fact("deployment_id") == cluster.deployment.resourceId || entry->facts.isEmpty())) {
            operation.vault().purge(path);
        }
    }
}

} // namespace

void tearDown(Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    Progress& progress = operation.progress;
    findStrays(operation);
    const std::optional<Plan> plan = planDestruction(operation);
    progress.require(
        {.title = "Destroy " + cluster.name + '?',
         .changes = plan ? plan->changes : QList<Change>(),
         .warnings = {cluster.deployment.wired ? "Its data, and the secrets that hpcdeck keeps for it in Vault, are lost for good."
                                               : "Everything in /home, all jobs, and the credentials in Vault are lost for good."},
         .word = cluster.name});
    if (isBilled(cluster)) {
        progress.require({.kind = Question::Kind::Consent,
                          .title = "Delete the instances and disks of " + cluster.name + " in the cloud?",
                          .detail = "The cloud keeps no copy of them.",
                          .consent = "destroy-cloud"});
    }
    // A stray instance would keep its network from being deleted.
    requireNoStrays(operation);

    operation.begin({"destroy"});
    if (plan) {
        operation.apply(*plan);
    }
    progress.step("Removing what is left");
    LocalNodes(cluster).sweepAll(progress);
    sweepEntries(operation);
    if (cluster.deployment.encrypted) {
        operation.vault().purge(passphraseRef(cluster.deployment));
    }
    // Only now, as a destroy that is run again needs them for as long as it can read the state.
    if (cluster.deployment.encrypted || cluster.deployment.hasSecretInputs || !cluster.deployment.secretOutputs.isEmpty()) {
        forgetSecrets(operation.vault(), cluster.deployment.id);
    }
    if (!cluster.deployment.adopted) {
        QDir(cluster.deployment.folder).removeRecursively();
    }
    QDir(runFolderOf(cluster.name)).removeRecursively();
    operation.with.store.remove(cluster.name);
}

void destroy(const QString& name, Services& with, Progress& progress)
{
    Operation::run({.cluster = name, .operation = "destroy"}, with, progress, tearDown);
}

} // namespace hpcdeck
