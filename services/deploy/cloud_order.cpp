#include "services/deploy/cloud_order.h"

#include "services/cloud/accounts.h"
#include "services/cloud/images.h"
#include "services/cluster/kind.h"

namespace hpcdeck::deploy {

bool hasCloudInputs(const catalog::Module& module)
{
    const QStringList names{"deployment_id", "region",         "image",
                            "head_flavor",   "compute_flavor", "compute_node_count"};
    return std::ranges::all_of(names, [&](const QString& name) { return module.input(name) != nullptr; });
}

std::unique_ptr<cloud::Project> projectOf(const Cluster& cluster, Services& services, Progress& progress)
{
    const cloud::Cloud* cloud = cluster::cloudWithAdapterOf(cluster);
    const DeploymentFolder folder(cluster.deployment);
    if (cloud == nullptr || cluster.deployment.account.isEmpty() || !folder.exists()) {
        return nullptr;
    }
    bool complete = false;
    const QJsonObject values = folder.values(&complete);
    if (!complete && !values.contains(cloud->projectInput)) {
        return nullptr;
    }
    return cloud::openAccount(services.vault(cluster), cloud->name, cluster.deployment.account, progress,
                              values);
}

CloudOrder CloudOrder::of(const Cluster& cluster)
{
    CloudOrder order{cluster.deployment.spec};
    const DeploymentFolder folder(cluster.deployment);
    if (cluster::cloudWithAdapterOf(cluster) == nullptr) {
        return order;
    }
    order.inputs = folder.values(&order.isFromInputs);
    const catalog::Module module = folder.module();
    order.isFromInputs = order.isFromInputs && hasCloudInputs(module);
    for (const catalog::Input& input : module.inputs) {
        if (order.inputs.value(input.name).isNull() || !order.inputs.contains(input.name)) {
            order.inputs.insert(input.name, input.defaultValue);
        }
    }
    if (order.isFromInputs) {
        const bool isOlderThanVolumes = !order.spec.head.name.isEmpty() && !order.spec.hasVolume();
        order.spec = store::ClusterSpec::ofInputs(order.inputs);
        if (isOlderThanVolumes && !order.inputs.value("move_home").toBool()) {
            order.spec.homeSizeGb = 0;
        }
    }
    return order;
}

QString checkCloudOrder(const CloudOrder& order, const store::ClusterSpec& before, Operation& operation)
{
    Progress& progress = operation.progress;
    const Cluster& cluster = operation.cluster;
    if (cluster::cloudWithAdapterOf(cluster) == nullptr || order.spec.region.isEmpty()) {
        return {};
    }
    // Another module may install Slurm in its own way.
    if (cluster::can(cluster, cluster::Ability::Upgrade)) {
        cloud::requireSuitableImages(order.spec, before);
    }
    const std::unique_ptr<cloud::Project> project = projectOf(cluster, operation.services, progress);
    if (!project) {
        return {};
    }
    progress.step("Checking the account and its quota");
    try {
        project->requireRoomFor(order.spec,
                                order.inputs["deployment_id"].toString(cluster.deployment.resourceId),
                                cluster.deployment.homeFrom);
    } catch (const Error& error) {
        // Keys that are enough for OpenTofu may not be allowed to read the quota.
        if (error.topic() != Error::Topic::Permission) {
            throw;
        }
        progress.warn("The quota was not checked. " + error.sentence());
    }
    store::ListPrice& price = operation.cluster.deployment.price;
    price = {};
    try {
        price = project->priceOf(order.spec, order.inputs);
        return "At list prices, before tax, the cluster then costs about " +
               priceText({price.running, price.currency}) + '.';
    } catch (const Error& error) {
        progress.throwIfCancelled();
        return "Its cost is not known. " + error.cause();
    }
}

QString moneyText(double amount, const QString& currency)
{
    const int decimals = amount > 0 && amount < 1 ? 3 : 2;
    return (QLocale(QLocale::English).toString(amount, 'f', decimals) + ' ' + currency).trimmed();
}

QString priceText(const cloud::Price& price)
{
    return moneyText(price.perHour, price.currency) + " an hour, or " +
           moneyText(price.perMonth(), price.currency) + " a month";
}

} // namespace hpcdeck::deploy
