#include "services/workflows/strays.h"

#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck {
namespace {

QString resourceTypeOf(const QString& address)
{
    static const QRegularExpression type(R"(([\w-]+)\.[\w-]+(\[.*\])?\z)");
    return type.match(address).captured(1);
}

} // namespace

bool isInCloud(const QString& address)
{
    // These live only in the state, on this machine or in Vault.
    static const QRegularExpression harmless("^(random_|tls_|vault_|null_|time_|local_|terraform_data$)");
    return !resourceTypeOf(address).contains(harmless);
}

bool isBilled(const Cluster& cluster)
{
    const QStringList& resources = cluster.deployment.resources;
    return cluster.deployment.wired ? std::any_of(resources.begin(), resources.end(), isInCloud) : !cluster.isLocal();
}

QJsonObject straysAmong(const QJsonObject& begun, const QStringList& inState)
{
    QJsonObject strays;
    for (auto it = begun.begin(); it != begun.end(); ++it) {
        if (isInCloud(it.key()) && !inState.contains(it.key())) {
            strays[it.key()] = it.value();
        }
    }
    return strays;
}

QStringList describeStrays(const Cluster& cluster)
{
    static const QHash<QString, QString> importIds{{"ovh_cloud_project_network_private", "PROJECT/%1"},
                                                   {"ovh_cloud_project_network_private_subnet_v2", "PROJECT/REGION/NETWORK_ID/%1"},
                                                   {"ovh_cloud_project_gateway", "PROJECT/REGION/%1"},
                                                   {"ovh_cloud_floating_ip", "PROJECT/%1"}};
    QStringList lines;
    const QJsonObject& strays = cluster.deployment.strays;
    for (auto it = strays.begin(); it != strays.end(); ++it) {
        const QString id = it.value().toString();
        const QString type = resourceTypeOf(it.key());
        const QString remove = "elete it in the cloud's console, where its name holds " + cluster.deployment.resourceId + '.';
        // OVH's provider can import only the types above.
        const bool importable = importIds.contains(type) || !type.startsWith("ovh_");
        const QString import = shellCommand(
            {"hpcdeck", "tofu", cluster.name, "--", "import", it.key(), importIds.value(type, "%1").arg(id.isEmpty() ? "ID" : id)});
        lines << it.key() + (id.isEmpty() ? " may exist. " : " exists, as " + id + ". ") +
                     (importable ? "Run `" + import + "`, or d" : "D") + remove;
    }
    return lines;
}

void findStrays(Operation& operation)
{
    Deployment& deployment = operation.cluster.deployment;
    QJsonObject begun = straysAmong(Tofu::lostByKilledApply(runFolderOf(operation.cluster.name)), {});
    for (const QString& address : deployment.strays.keys()) {
        begun[address] = deployment.strays[address];
    }
    if (begun.isEmpty()) {
        return;
    }
    operation.folder().restoreDamagedState();
    deployment.strays = straysAmong(begun, operation.tofu().stateAddresses(operation.progress));
    operation.save();
    Tofu::forgetLastApply(runFolderOf(operation.cluster.name));
}

void requireNoStrays(Operation& operation)
{
    findStrays(operation);
    Cluster& cluster = operation.cluster;
    if (cluster.deployment.strays.isEmpty()) {
        return;
    }
    const QString list = describeStrays(cluster).join('\n');
    const Question question{.kind = Question::Kind::Consent,
                            .title = "Have you deleted what the killed run left in the cloud?",
                            .detail = "The state does not know these, so nothing here can remove them, and they may be billed.\n" + list,
                            .consent = "strays-deleted",
                            .word = "deleted"};
    if (!operation.progress.ask(question).accepted) {
        throw Error("A killed run left " + counted(cluster.deployment.strays.size(), "resource") + " that the state lacks.", list,
                    "Import or delete each, then try again. Once they are deleted, say so with --consent strays-deleted.");
    }
    cluster.deployment.strays = {};
    operation.save();
}

} // namespace hpcdeck
