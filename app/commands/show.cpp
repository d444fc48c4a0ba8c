#include "app/commands/command.h"

#include "models/tables/record_tables.h"
#include "services/core/text.h"
#include "services/workflows/deployment_folder.h"
#include "services/workflows/strays.h"

#include <QJsonArray>

namespace hpcdeck {

QJsonObject describeCluster(const Cluster& cluster, bool inFull)
{
    QJsonObject object = Summary{cluster, statusOf(cluster)}.json();
    object["outputs"] = cluster.deployment.outputs;
    if (!inFull) {
        return object;
    }
    object["host"] = orNull(cluster.access.host);
    object["problem"] = orNull(cluster.unfinished.failure);
    object["unfinished"] = orNull(cluster.unfinished.operation);
    object["vault"] = cluster.credentialsRef.isEmpty() ? QJsonValue() : cluster.vault.isEmbedded() ? "embedded" : cluster.vault.address;
    object["module"] = orNull(cluster.deployment.module);
    object["secret_outputs"] = orNull(cluster.deployment.secretOutputs);
    object["resources"] = cluster.deployment.wired ? QJsonArray::fromStringList(cluster.deployment.resources) : QJsonValue();
    object["folder"] = orNull(cluster.deployment.folder);
    object["deployment_id"] = orNull(cluster.deployment.resourceId);
    object["inputs"] = cluster.isDeployed() ? DeploymentFolder(cluster.deployment).inputs() : QJsonObject();
    if (!cluster.deployment.strays.isEmpty()) {
        object["strays"] = QJsonArray::fromStringList(describeStrays(cluster));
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

} // namespace hpcdeck
