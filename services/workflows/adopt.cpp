#include "services/workflows/adopt.h"

#include "services/deploy/layout.h"
#include "services/deploy/outputs.h"
#include "services/deploy/plan_facts.h"
#include "services/deploy/provision.h"

#include <QDir>
#include <QUuid>

namespace hpcdeck::workflows {
namespace {

void requireEmptyPlan(const tofu::Plan& plan, const QString& folder)
{
    QStringList changes;
    for (const Change& change : plan.changes.mid(0, 12)) {
        changes << change.verb() + ' ' + change.address;
    }
    if (!changes.isEmpty()) {
        throw Error("The plan of " + folder + " is not empty, so it is not adopted.", changes.join('\n'),
                    "Apply or undo that with `tofu` first. Check too that VAULT_ADDR names the Vault "
                    "that it was deployed with.");
    }
}

} // namespace

void adopt(const QString& name, const QString& folder, const QString& account, Services& services,
           Progress& progress)
{
    services.store.requireFreeName(name);
    if (folder.isEmpty() || QDir(folder).entryList({"*.tf", "*.tofu", "*.tf.json"}, QDir::Files).isEmpty()) {
        throw Error::input(folder + " is not a folder with .tf files.", {},
                           "Give the folder in which `tofu apply` was run.", "folder");
    }
    Cluster cluster{.name = name,
                    .created = QDateTime::currentDateTimeUtc(),
                    .deployment = deploy::DeploymentFolder::identify(QDir(folder).canonicalPath())};
    store::Deployment& deployment = cluster.deployment;
    if (deployment.id.isEmpty()) {
        deployment.id = QUuid::createUuid().toString(QUuid::WithoutBraces);
    }
    deployment.adopted = true;
    // The account is used only once its provider is known.
    const QString accountName = account.isEmpty() ? deployment.account : account;
    deployment.account.clear();
    cluster.vault = services.vault().settings();
    cluster.preferences.actions = "sudo";
    cluster.preferences.maxAgeDays = services.store.setting("max_age_days").toInt();

    const auto work = [&](deploy::Operation& operation) {
        Cluster& adopted = operation.cluster;
        operation.initialise();
        deploy::layoutOf(deployment).recognise(operation.folder(), adopted);
        adopted.deployment.account = accountName;

        const tofu::Plan plan = operation.plan();
        requireEmptyPlan(plan, folder);
        deploy::learnFromPlan(operation.tofu()->inspect(plan, progress), adopted);
        deploy::learnOutputs(operation, operation.tofu()->outputs(progress));
        deploy::learnAccess(adopted, operation.vault());
        operation.finish();
    };
    const store::JournalEntry entry{.cluster = name, .operation = "adopt", .detail = deployment.folder};
    deploy::Operation::runNew(entry, cluster, services, progress, work);
}

} // namespace hpcdeck::workflows
