#include "services/workflows/adopt.h"

#include "services/workflows/outputs.h"
#include "services/workflows/plan_facts.h"
#include "services/workflows/provision.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QUuid>

#include <unistd.h>

namespace hpcdeck {
namespace {

// The cluster's module is the one with the contract's inputs, whatever its call is labelled.
void findClusterModule(Deployment& deployment)
{
    const QString index = deployment.folder + "/.terraform/modules/modules.json";
    int found = 0;
    for (const QJsonValue module : QJsonDocument::fromJson(QFile::exists(index) ? readFile(index) : "")["Modules"].toArray()) {
        const QString label = module["Key"].toString();
        const QString folder = QDir(deployment.folder).filePath(module["Dir"].toString());
        if (label.isEmpty() || label.contains('.') || !QFileInfo::exists(folder)) {
            continue;
        }
        const QJsonObject variables = describeModule(folder)["variables"].toObject();
        if (variables.contains("deployment_id") && variables.contains("credentials_version")) {
            deployment.moduleCall = label;
            deployment.moduleFolder = QDir(deployment.folder).relativeFilePath(folder);
            ++found;
        }
    }
    if (found != 1) {
        throw Error::input(deployment.folder + " must call exactly one hpc module.", QString("It calls %1.").arg(found),
                           "Give the folder of the root script. Any other cluster can be attached.");
    }
}

// The provider is the name of the module's folder until the plan shows the Vault path.
QString providerOf(const Cluster& cluster)
{
    if (cluster.deployment.wired) {
        return cluster.deployment.clouds.value(0, "local");
    }
    return cluster.credentialsRef.isEmpty() ? QDir(cluster.deployment.moduleFolder).dirName() : cluster.credentialsRef.section('/', 1, 1);
}

// `tofu` prints these in clear, whatever is marked sensitive. A program may ask for that; a screen must not get it.
void refuseToPrintSecrets(const QStringList& arguments, bool wired)
{
    QStringList words = arguments;
    words.removeIf([](const QString& word) { return word.startsWith('-'); });
    const bool asJson = !arguments.filter(QRegularExpression("^--?(json|raw|show-sensitive)")).isEmpty();
    const bool showsSensitive = !arguments.filter("show-sensitive").isEmpty();
    if (showsSensitive || (wired && words.value(0) == "output" && (asJson || words.size() > 1)) || (words.value(0) == "show" && asJson) ||
        words.mid(0, 2) == QStringList{"state", "pull"}) {
        throw Error::input("That would print the cluster's password and private keys.", {},
                           "Plain `show` and `state show` mask them. If a program needs them, pipe the output to it.");
    }
}

} // namespace

void adopt(const QString& name, const QString& folder, const QString& account, Services& with, Progress& progress)
{
    with.store.requireFreeName(name);
    if (folder.isEmpty() || QDir(folder).entryList({"*.tf", "*.tofu", "*.tf.json"}, QDir::Files).isEmpty()) {
        throw Error::input(folder + " is no folder with .tf files.", {}, "Give the folder in which `tofu apply` was run.", "folder");
    }
    Cluster cluster{
        .name = name, .created = QDateTime::currentDateTimeUtc(), .deployment = DeploymentFolder::identify(QDir(folder).canonicalPath())};
    Deployment& deployment = cluster.deployment;
    deployment.id = deployment.id.isEmpty() ? QUuid::createUuid().toString(QUuid::WithoutBraces) : deployment.id;
    deployment.adopted = true;
    // The account is used only once its provider is known.
    const QString accountName = account.isEmpty() ? deployment.account : account;
    deployment.account.clear();
    cluster.vault = with.vault().settings();
    cluster.preferences.actions = "sudo";
    cluster.preferences.maxAgeDays = with.store.setting("max_age_days").toInt();

    Operation::runNew(
        {.cluster = name, .operation = "adopt", .detail = deployment.folder}, cluster, with, progress, [&](Operation& operation) {
            Cluster& adopted = operation.cluster;
            operation.initialise();
            if (adopted.deployment.wired) {
                adopted.deployment.clouds = operation.folder().module().clouds(operation.folder().inputs());
            } else {
                findClusterModule(adopted.deployment);
            }
            adopted.provider = providerOf(adopted);
            adopted.deployment.account = accountName;

            const Plan plan = operation.plan();
            if (!plan.changes.isEmpty()) {
                QStringList changes;
                for (const Change& change : plan.changes.mid(0, 12)) {
                    changes << change.verb() + ' ' + change.address;
                }
                throw Error("The plan of " + folder + " is not empty, so it is not adopted.", changes.join('\n'),
                            "Apply or undo that with `tofu` first. Check too that VAULT_ADDR names the Vault that it was deployed with.");
            }
            learnFromPlan(operation.tofu().inspect(plan, progress), adopted);
            adopted.provider = providerOf(adopted);
            learnOutputs(operation, operation.tofu().outputs(progress));
            learnAccess(adopted, operation.vault());
            operation.finish();
        });
}

int runTofu(const QString& name, const QStringList& arguments, Services& with, Progress& progress)
{
    if (isatty(STDOUT_FILENO) != 0) {
        refuseToPrintSecrets(arguments, deployedCluster(name, with).deployment.wired);
    }
    int exitCode = 0;
    // Further arguments may hold a secret.
    Operation::run({.cluster = name, .operation = "tofu", .detail = arguments.value(0)}, with, progress, [&](Operation& operation) {
        if (QStringList{"apply", "destroy", "import", "taint"}.contains(arguments.value(0))) {
            operation.folder().backUpState();
        }
        exitCode = operation.tofu().pass(arguments);
    });
    return exitCode;
}

} // namespace hpcdeck
