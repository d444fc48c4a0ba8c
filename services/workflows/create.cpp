#include "services/workflows/create.h"

#include "services/catalog/check.h"
#include "services/catalog/values.h"
#include "services/cloud/accounts.h"
#include "services/cluster/kind.h"
#include "services/deploy/converge.h"
#include "services/deploy/layout.h"
#include "services/deploy/secret_inputs.h"
#include "services/store/places.h"

#include <QDir>
#include <QScopeGuard>
#include <QUuid>

namespace hpcdeck::workflows {
namespace {

deploy::Order orderOf(const CreateRequest& request, const QString& id)
{
    return {request.name, id, request.account, request.requester, request.script};
}

Cluster newCluster(const deploy::Order& order, const catalog::Module& module, const QJsonObject& values,
                   Services& services)
{
    Cluster cluster{order.name, module.provider, QDateTime::currentDateTimeUtc()};
    cluster.deployment = {.id = order.id,
                          .folder = store::ownFolderOf(order.name),
                          .module = module.name,
                          .moduleFolder =
                              QDir::cleanPath("catalog/" + module.name + '/' + module.first().folder)};
    cluster.vault = services.vault().settings();
    cluster.preferences.actions = "sudo";
    cluster.preferences.maxAgeDays = services.store.setting("max_age_days").toInt();
    deploy::layoutFor(module).describe(module, order, values, cluster);
    return cluster;
}

void requireSoundOrder(const deploy::Order& order, const catalog::Module& module, const QJsonObject& values,
                       const Cluster& cluster, Services& services, const Progress& progress)
{
    const QStringList clouds = cluster::kindOf(cluster).clouds(cluster);
    if (!clouds.isEmpty() && cluster.deployment.account.isEmpty()) {
        throw Error::input("A cluster on " + clouds.join(" and ") + " needs an account.", {},
                           "Name one with --account; `hpcdeck account add` makes one.", "account");
    }
    deploy::layoutFor(module).requireSound(order, values);
    if (order.script.isEmpty()) {
        catalog::requireValidValues(module, values, progress, deploy::readingSecretsFrom(services.vault()));
        return;
    }
    // A script has arguments of its own, so here only what fills its placeholders can be judged.
    QJsonObject placeholders;
    for (const char* name : {"deployment_id", "cloud_account", "requester_unique_id"}) {
        placeholders[name] = values[name];
    }
    catalog::requireValidValues(module, placeholders, progress,
                                deploy::readingSecretsFrom(services.vault(), false));
}

QJsonObject suppliedInputs(const catalog::Module& module, const deploy::Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    QJsonObject inputs =
        cluster::isLocal(cluster) ? local::suppliedInputs(operation.services) : QJsonObject();
    // With the project known, the module's checks run in the plan, and not in the apply.
    if (const cloud::Cloud* cloud = cluster::cloudWithAdapterOf(cluster)) {
        inputs[cloud->projectInput] =
            cloud::findAccount(operation.vault(), cloud->name, cluster.deployment.account).project();
    }
    return catalog::withSupplied(module, inputs, cluster.name);
}

// The operator's values, and those that hpcdeck supplies unless the script has them.
QJsonObject inputsFor(const CreateRequest& request, const catalog::Module& module,
                      const deploy::Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    QJsonObject inputs = request.values;
    const QJsonObject supplied = suppliedInputs(module, operation);
    const QList<catalog::hcl::Block> calls =
        catalog::hcl::parseFolder(cluster.deployment.folder).blocksOf("module");
    for (const QString& name : supplied.keys()) {
        const bool inScript = std::any_of(calls.begin(), calls.end(), [&](const catalog::hcl::Block& call) {
            return !module.hasGeneratedRoot() && !call.expression(name).isEmpty();
        });
        if (!inScript && !inputs.contains(name) && module.input(name) != nullptr) {
            inputs[name] = supplied[name];
        }
    }
    return inputs;
}

void fillFolder(const CreateRequest& request, const catalog::Module& module, const QJsonObject& values,
                deploy::Operation& operation)
{
    store::Deployment& deployment = operation.cluster.deployment;
    const deploy::Order order = orderOf(request, deployment.id);
    deployment.moduleCall = deploy::layoutFor(module).layOut(operation.folder(), module, order, values);

    const deploy::DeploymentFolder folder = operation.folder();
    folder.writeGeneratedFiles(operation.cluster.vault,
                               operation.services.store.setting("backend").toObject());
    folder.overruleSecrets(request.notSecret);
    folder.propose(inputsFor(request, module, operation));
}

store::JournalEntry journalEntryOf(const CreateRequest& request, const catalog::Module& module)
{
    QString detail = "on " + module.provider;
    if (module.name != "hpc") {
        detail.prepend(module.name + ' ');
    }
    return {.cluster = request.name,
            .operation = request.planOnly ? "plan" : "create",
            .detail = detail,
            .inputs = request.values};
}

} // namespace

QJsonObject valuesToCheck(const CreateRequest& request, const catalog::Module& module, const QString& id)
{
    const QJsonObject values = catalog::withSupplied(module, request.values, request.name);
    return deploy::layoutFor(module).completeValues(module, orderOf(request, id), values);
}

QList<Change> create(CreateRequest request, Services& services, Progress& progress)
{
    services.store.requireFreeName(request.name);
    catalog::Module module = catalog::module(request.module, request.provider, progress);
    return create(std::move(request), std::move(module), services, progress);
}

QList<Change> create(CreateRequest request, catalog::Module module, Services& services, Progress& progress)
{
    services.store.requireFreeName(request.name);
    module.notSecret << request.notSecret;
    progress.step("Checking the inputs");
    const deploy::Order order = orderOf(request, QUuid::createUuid().toString(QUuid::WithoutBraces));
    const QJsonObject values = valuesToCheck(request, module, order.id);
    Cluster cluster = newCluster(order, module, values, services);
    const deploy::DeploymentFolder folder(cluster.deployment);
    folder.requireVacant();
    requireSoundOrder(order, module, values, cluster, services, progress);
    cluster.deployment.homeFrom = request.homeFrom;
    local::checkInputs(values, cluster);
    if (local::runsNodesOf(module) && !request.planOnly) {
        local::requireUsable();
    }

    // From here on the values hold references, and no secret.
    cluster.deployment.hasSecretInputs = deploy::holdsSecrets(module, request.values);
    deploy::NewSecrets secrets(services.vault(), order.id, progress);
    request.values = secrets.takeFrom(module, request.values);

    QList<Change> changes;
    const auto work = [&](deploy::Operation& operation) {
        folder.makeDraft();
        const auto leaveNothing = qScopeGuard([&] {
            if (operation.isStored()) {
                secrets.keep();
            } else {
                QDir(cluster.deployment.folder).removeRecursively();
            }
        });
        fillFolder(request, module, values, operation);
        operation.generatePassphrase();
        const QString note = request.homeFrom.isEmpty()
                                 ? ""
                                 : "It reuses the kept home. The jobs that were waiting there are held until "
                                   "their owners release them.";
        changes = deploy::converge(
            operation, {Work::Create},
            {.title = "Create " + request.name + '?', .note = note, .planOnly = request.planOnly});
    };
    deploy::Operation::runNew(journalEntryOf(request, module), cluster, services, progress, work);
    return changes;
}

QString createdNote(const Cluster& cluster)
{
    return cluster.name + (cluster.isSettingUp() ? " is deployed and setting itself up" : " is ready");
}

} // namespace hpcdeck::workflows
