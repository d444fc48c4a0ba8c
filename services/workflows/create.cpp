#include "services/workflows/create.h"

#include "services/catalog/values.h"
#include "services/core/paths.h"
#include "services/core/ports.h"
#include "services/workflows/accounts.h"
#include "services/workflows/local_nodes.h"
#include "services/workflows/plan_facts.h"
#include "services/workflows/provision.h"
#include "services/workflows/script.h"

#include <QDir>
#include <QScopeGuard>
#include <QUuid>

namespace hpcdeck {
namespace {

Cluster newCluster(const CreateRequest& request, const Module& module, const QString& id, Services& with)
{
    Cluster cluster{request.name, request.provider, QDateTime::currentDateTimeUtc()};
    cluster.deployment = {.id = id,
                          .folder = paths::data() + "/deployments/" + request.name,
                          .module = module.name,
                          .moduleFolder = "catalog/" + module.name + '/' + module.subdir,
                          .account = valuesToCheck(request)["cloud_account"].toString()};
    cluster.vault = with.vault().settings();
    cluster.preferences.actions = "sudo";
    cluster.preferences.maxAgeDays = with.store.setting("max_age_days").toInt();
    return cluster;
}

void requireSoundRequest(const CreateRequest& request, const Module& module, const QJsonObject& values, const Progress& progress)
{
    if (request.provider != "local" && values["cloud_account"].toString().isEmpty()) {
        throw Error::input("A cluster on " + request.provider + " needs an account.", {},
                           "Name one with --account; `hpcdeck account add` makes one.", "account");
    }
    if (values["requester_unique_id"].toString().isEmpty()) {
        throw Error::input("A cloud cluster needs a requester id.", "It says whose the cluster is, in the Vault path of its credentials.",
                           "Give one with --requester.", "requester_unique_id");
    }
    // A script has arguments of its own, so here only what fills its placeholders can be judged.
    QJsonObject placeholders;
    for (const char* name : {"deployment_id", "cloud_account", "requester_unique_id"}) {
        placeholders[name] = values[name];
    }
    requireValidValues(module, request.script.isEmpty() ? values : placeholders, progress, request.script.isEmpty());
}

// Returns the label of the module's call.
QString layOutFolder(const CreateRequest& request, const Module& module, const QJsonObject& values, const Deployment& deployment)
{
    const QString source = "./" + deployment.moduleFolder;
    const Placeholders placeholders{{sourcePlaceholder(module), source},
                                    {"UUID", deployment.id},
                                    {"CLOUD_ACCOUNT", deployment.account},
                                    {"REQUESTER_UNIQUE_ID", values["requester_unique_id"].toString()}};
    makePrivateFolder(deployment.folder);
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
    copyFolder(module.root, deployment.folder + "/catalog/" + module.name);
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
QJsonObject inputsFor(const CreateRequest& request, const Operation& operation)
{
    QJsonObject supplied;
    if (operation.cluster.isLocal()) {
        QList<int> reserved;
        for (const Cluster& other : operation.with.store.clusters()) {
            reserved << other.access.port;
        }
        supplied = {{"ssh_port", freeLoopbackPort(reserved)}, {"nodes_dir", makePrivateFolder(paths::state() + "/nodes")}};
    } else {
        // With the project known, the module's checks run in the plan, and not in the apply.
        supplied["project_id"] =
            findAccount(operation.vault(), request.provider, operation.cluster.deployment.account).settings["OVH_PROJECT_ID"];
    }
    QJsonObject inputs = request.values;
    const QList<hcl::Block> calls = hcl::parseFolder(operation.cluster.deployment.folder).blocksOf("module");
    for (const QString& name : supplied.keys()) {
        const bool inScript =
            std::any_of(calls.begin(), calls.end(), [&](const hcl::Block& call) { return !call.expression(name).isEmpty(); });
        if (!inScript && !inputs.contains(name)) {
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
    if (!operation.cluster.isLocal() && !here.isEmpty()) {
        operation.progress.require({.kind = Question::Kind::Consent,
                                    .title = "Keep " + here.join(" and ") + " only on this machine?",
                                    .detail =
                                        "If this machine is lost, the cluster goes on running and being billed, and nobody can renew or "
                                        "destroy it with hpcdeck. A shared backend and Vault in the settings avoid that.",
                                    .consent = "local-state"});
    }
}

} // namespace

QJsonObject valuesToCheck(const CreateRequest& request, const QString& id)
{
    const bool local = request.provider == "local";
    QJsonObject values = request.values;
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

QList<Change> create(const CreateRequest& request, Services& with, Progress& progress)
{
    with.store.requireFreeName(request.name);
    progress.step("Checking the inputs");
    const QString id = QUuid::createUuid().toString(QUuid::WithoutBraces);
    const Module module = with.catalog.module(request.module, request.provider);
    const QJsonObject values = valuesToCheck(request, id);
    requireSoundRequest(request, module, values, progress);
    const Cluster cluster = newCluster(request, module, id, with);
    requireFreePort(values, cluster);
    if (cluster.isLocal() && !request.planOnly) {
        LocalNodes::requirePrerequisites();
    }

    QList<Change> changes;
    const JournalEntry entry{.cluster = request.name,
                             .operation = request.planOnly ? "plan" : "create",
                             .detail = "on " + request.provider,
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
        operation.folder().propose(inputsFor(request, operation));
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
        if (cluster.isLocal()) {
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
