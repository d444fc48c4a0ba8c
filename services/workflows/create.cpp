#include "services/workflows/create.h"

#include "services/catalog/check.h"
#include "services/catalog/secrecy.h"
#include "services/catalog/values.h"
#include "services/core/paths.h"
#include "services/core/ports.h"
#include "services/workflows/accounts.h"
#include "services/workflows/local_nodes.h"
#include "services/workflows/plan_facts.h"
#include "services/workflows/provision.h"
#include "services/workflows/script.h"
#include "services/workflows/secret_inputs.h"
#include "services/workflows/strays.h"

#include <QDir>
#include <QScopeGuard>
#include <QUuid>

namespace hpcdeck {
namespace {

Cluster newCluster(const CreateRequest& request, const Module& module, const QString& id, Services& with)
{
    const bool wired = module.isWired();
    const QStringList clouds = wired ? module.clouds(request.values) : QStringList();
    Cluster cluster{request.name, module.provider, QDateTime::currentDateTimeUtc()};
    cluster.deployment = {.id = id,
                          .folder = paths::data() + "/deployments/" + request.name,
                          .module = module.name,
                          .moduleFolder = QDir::cleanPath("catalog/" + module.name + '/' + module.first().folder),
                          .account = wired ? request.account : valuesToCheck(request, module)["cloud_account"].toString(),
                          .wired = wired,
                          .clouds = clouds};
    cluster.vault = with.vault().settings();
    cluster.preferences.actions = "sudo";
    cluster.preferences.maxAgeDays = with.store.setting("max_age_days").toInt();
    cluster.renewed = wired && module.input("credentials_version") != nullptr ? cluster.created : QDateTime();
    return cluster;
}

void requireSoundRequest(const CreateRequest& request, const Module& module, const QJsonObject& values, const Cluster& cluster,
                         Services& with, const Progress& progress)
{
    if (!cluster.clouds().isEmpty() && cluster.deployment.account.isEmpty()) {
        throw Error::input("A cluster on " + cluster.clouds().join(" and ") + " needs an account.", {},
                           "Name one with --account; `hpcdeck account add` makes one.", "account");
    }
    if (module.isWired() && !request.script.isEmpty()) {
        throw Error::input("A script is for a module to the hpc contract.", {}, "Give the script's folder as the module: --module FOLDER.",
                           "script");
    }
    if (!module.isWired() && values["requester_unique_id"].toString().isEmpty()) {
        throw Error::input("A cloud cluster needs a requester id.", "It says whose the cluster is, in the Vault path of its credentials.",
                           "Give one with --requester.", "requester_unique_id");
    }
    // A script has arguments of its own, so here only what fills its placeholders can be judged.
    QJsonObject placeholders;
    for (const char* name : {"deployment_id", "cloud_account", "requester_unique_id"}) {
        placeholders[name] = values[name];
    }
    requireValidValues(module, request.script.isEmpty() ? values : placeholders, progress,
                       readingSecretsFrom(with.vault(), request.script.isEmpty()));
}

// Returns the label of the module's call.
QString layOutFolder(const CreateRequest& request, const Module& module, const QJsonObject& values, const Deployment& deployment)
{
    makePrivateFolder(deployment.folder);
    if (deployment.wired) {
        DeploymentFolder(deployment).install(module);
        return {};
    }
    const QString source = "./" + deployment.moduleFolder;
    const Placeholders placeholders{{sourcePlaceholder(module), source},
                                    {"UUID", deployment.id},
                                    {"CLOUD_ACCOUNT", deployment.account},
                                    {"REQUESTER_UNIQUE_ID", values["requester_unique_id"].toString()}};
    if (request.script.isEmpty()) {
        // An override can replace a required argument, but cannot stand in for one.
        QJsonObject required;
        for (const Input& input : module.inputs) {
            required.insert(input.name, input.required ? QJsonValue::Null : QJsonValue::Undefined);
        }
        const QString script = "# The inputs are in hpcdeck.auto.tfvars.json, and are laid over this call.\n" + scriptFor(module, required);
        writeFile(deployment.folder + "/main.tf", fillPlaceholders(script, "main.tf", placeholders).toUtf8());
    } else {
        installScript(request.script, deployment.folder, placeholders);
    }
    DeploymentFolder(deployment).install(module);
    if (request.script.isEmpty()) {
        return module.name;
    }

    const QJsonObject calls = describeModule(deployment.folder)["module_calls"].toObject();
    QStringList labels = calls.keys();
    labels.removeIf([&](const QString& label) { return calls[label]["source"] != source; });
    if (labels.size() != 1) {
        throw Error::input(request.script + " must call the module exactly once.", QString("It does so %1 times.").arg(labels.size()),
                           "Give one module block the source \"{" + sourcePlaceholder(module) + "}\".", "script");
    }
    return labels.first();
}

// The operator's values, and those that hpcdeck supplies unless the script has them.
QJsonObject inputsFor(const CreateRequest& request, const Module& module, const Operation& operation)
{
    QJsonObject supplied;
    if (operation.cluster.isLocal()) {
        QList<int> reserved;
        for (const Cluster& other : operation.with.store.clusters()) {
            reserved << other.access.port;
        }
        supplied = {{"ssh_port", freeLoopbackPort(reserved)}, {"nodes_dir", makePrivateFolder(paths::state() + "/nodes")}};
    } else if (!operation.cluster.deployment.wired && module.provider == "ovh") {
        // With the project known, the module's checks run in the plan, and not in the apply.
        supplied["project_id"] =
            findAccount(operation.vault(), module.provider, operation.cluster.deployment.account).settings["OVH_PROJECT_ID"];
    }
    QJsonObject inputs = request.script.isEmpty() ? withSupplied(module, request.values, request.name) : request.values;
    const QList<hcl::Block> calls = hcl::parseFolder(operation.cluster.deployment.folder).blocksOf("module");
    for (const QString& name : supplied.keys()) {
        const bool inScript =
            std::any_of(calls.begin(), calls.end(), [&](const hcl::Block& call) { return !call.expression(name).isEmpty(); });
        if (!inScript && !inputs.contains(name) && module.input(name) != nullptr) {
            inputs[name] = supplied[name];
        }
    }
    return inputs;
}

void requireConsentToOrphanRisk(const Operation& operation)
{
    QStringList here;
    if (!operation.folder().hasBackend()) {
        here << "its state";
    }
    if (operation.cluster.vault.isEmbedded()) {
        here << "its credentials";
    }
    if (isBilled(operation.cluster) && !here.isEmpty()) {
        operation.progress.require({.kind = Question::Kind::Consent,
                                    .title = "Keep " + here.join(" and ") + " only on this machine?",
                                    .detail =
                                        "If this machine is lost, the cluster goes on running and being billed, and nobody can renew or "
                                        "destroy it with hpcdeck. A shared backend and Vault in the settings avoid that.",
                                    .consent = "local-state"});
    }
}

} // namespace

QJsonObject valuesToCheck(const CreateRequest& request, const Module& module, const QString& id)
{
    const bool local = module.provider == "local";
    QJsonObject values = withSupplied(module, request.values, request.name);
    if (module.isWired()) {
        return values;
    }
    const auto fill = [&](const char* name, const QString& given, const QString& otherwise) {
        if (!values.contains(name)) {
            values[name] = given.isEmpty() ? otherwise : given;
        }
    };
    fill("deployment_id", id, {});
    fill("cloud_account", request.account, local ? "default" : "");
    fill("requester_unique_id", request.requester, local ? request.name + '-' + id.left(8) : "");
    return values;
}

QList<Change> create(CreateRequest request, Services& with, Progress& progress)
{
    with.store.requireFreeName(request.name);
    Module module = catalog::module(request.module, request.provider, progress);
    module.notSecret << request.notSecret;
    progress.step("Checking the inputs");
    const QString id = QUuid::createUuid().toString(QUuid::WithoutBraces);
    const QJsonObject values = valuesToCheck(request, module, id);
    Cluster cluster = newCluster(request, module, id, with);
    requireSoundRequest(request, module, values, cluster, with, progress);
    requireFreePort(values, cluster);
    const bool hasLocalNodes = cluster.isLocal() && module.input("nodes_dir") != nullptr;
    if (hasLocalNodes && !request.planOnly) {
        LocalNodes::requirePrerequisites();
    }

    // From here on the values hold references, and no secret.
    cluster.deployment.hasSecretInputs =
        withoutSecrets(module, request.values) != request.values || !referencesIn(request.values).isEmpty();
    const auto leaveNoSecret = qScopeGuard([&] {
        try {
            if (cluster.deployment.hasSecretInputs && with.store.find(request.name).value_or(Cluster()).deployment.id != id) {
                forgetSecrets(with.vault(), id);
            }
        } catch (const Error& error) {
            progress.warn("Its secret inputs are left under " + inputsFolderOf(id) + ". " + error.cause());
        }
    });
    request.values = keepSecrets(module, request.values, id, with.vault());

    QList<Change> changes;
    const JournalEntry entry{.cluster = request.name,
                             .operation = request.planOnly ? "plan" : "create",
                             .detail = (module.name == "hpc" ? QString() : module.name + ' ') + "on " + module.provider,
                             .inputs = request.values};
    Operation::runNew(entry, cluster, with, progress, [&](Operation& operation) {
        QDir folder(cluster.deployment.folder);
        if (QFileInfo(folder.filePath("terraform.tfstate")).size() > 0) {
            throw Error::input(folder.path() + " holds the state of an earlier cluster of this name.", {},
                               "Choose another name, or take it over with `hpcdeck adopt`.", "name");
        }
        folder.removeRecursively();
        const auto leaveNothing = qScopeGuard([&] { std::ignore = operation.isStored() || folder.removeRecursively(); });

        operation.cluster.deployment.moduleCall = layOutFolder(request, module, values, cluster.deployment);
        operation.folder().writeGeneratedFiles(cluster.vault, with.store.setting("backend").toObject());
        operation.folder().overruleSecrets(request.notSecret);
        operation.folder().propose(inputsFor(request, module, operation));
        operation.drawPassphrase();
        const Plan plan = operation.plan();
        learnFromPlan(operation.tofu().inspect(plan, progress), operation.cluster);
        requireOwnEntries(operation);
        changes = plan.changes;
        if (request.planOnly) {
            return;
        }

        progress.require({.title = "Create " + request.name + '?', .changes = plan.changes});
        requireConsentToOrphanRisk(operation);
        if (hasLocalNodes) {
            LocalNodes::buildImage(progress);
        }
        // The review may have taken hours.
        requireOwnEntries(operation);
        operation.begin({"create"});
        provision(operation, plan);
    });
    return changes;
}

} // namespace hpcdeck
