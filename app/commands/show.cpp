#include "app/commands/command.h"

#include "models/fleet/summary.h"
#include "models/tables/record_tables.h"
#include "services/cluster/credential.h"
#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/deploy/deployment_folder.h"
#include "services/deploy/killed_run.h"

#include <QJsonArray>

namespace hpcdeck::commands {

QJsonObject describeCluster(const Cluster& cluster, bool inFull)
{
    QJsonObject object = fleet::Summary{cluster, cluster::statusOf(cluster)}.json();
    object["outputs"] = cluster.deployment.outputs;
    if (!inFull) {
        return object;
    }
    object["host"] = orNull(cluster.access.host);
    object["expires"] = orNull(cluster.expiry());
    QJsonObject credentials;
    for (const cluster::Credential& credential : cluster::allCredentials()) {
        if (credential.isOf(cluster)) {
            credentials[credential.name] = QJsonObject{{"renewed", orNull(credential.made(cluster))},
                                                       {"due", orNull(credential.due(cluster))}};
        }
    }
    object["credentials"] = credentials;
    object["problem"] = orNull(cluster.pending.failure);
    object["unfinished"] = orNull(cluster.pending.name());
    object["vault"] = QJsonValue::Null;
    if (!cluster.credentialsRef.isEmpty()) {
        object["vault"] = cluster.vault.isEmbedded() ? "embedded" : cluster.vault.address;
    }
    object["module"] = orNull(cluster.deployment.module);
    object["secret_outputs"] = orNull(cluster.deployment.secretOutputs);
    object["resources"] = QJsonValue::Null;
    if (cluster::can(cluster, cluster::Ability::ListResources)) {
        object["resources"] = QJsonArray::fromStringList(cluster.deployment.resources);
    }
    object["folder"] = orNull(cluster.deployment.folder);
    object["deployment_id"] = orNull(cluster.deployment.resourceId);
    object["inputs"] = QJsonObject();
    if (cluster::can(cluster, cluster::Ability::Change)) {
        object["inputs"] = deploy::DeploymentFolder(cluster.deployment).inputs();
    }
    if (!cluster.deployment.leftovers.isEmpty()) {
        object["strays"] = QJsonArray::fromStringList(deploy::describeLeftovers(cluster));
    }
    return object;
}

void addShow(const Subcommand& root)
{
    const Subcommand command = root.add("show", "Show a cluster's status and outputs", "show lab --json");
    const QString& name = command.cluster();
    command.reports(false).runs([&](Context& context) {
        context.print(describeCluster(context.services().store.cluster(name), true));
        return Done;
    });
}

} // namespace hpcdeck::commands
