#include "services/deploy/cloud_order.h"

#include "services/cluster/kind.h"
#include "services/providers/accounts.h"

namespace hpcdeck::deploy {

bool hasCloudInputs(const catalog::Module& module)
{
    const QStringList names{"deployment_id",      "region",         "image",
                            "head_flavor",        "compute_flavor", "compute_cpus",
                            "compute_node_count", "gateway_model"};
    return std::all_of(names.begin(), names.end(),
                       [&](const QString& name) { return module.input(name) != nullptr; });
}

std::optional<CloudOrder> cloudOrderOf(const Cluster& cluster, Services& services, Progress& progress)
{
    const providers::Provider& provider = cluster::providerOf(cluster);
    const DeploymentFolder folder(cluster.deployment);
    if (provider.cloud() == nullptr || cluster.deployment.account.isEmpty() || !folder.exists()) {
        return std::nullopt;
    }
    bool complete = false;
    QJsonObject inputs = folder.values(&complete);
    const catalog::Module module = folder.module();
    if (!complete || !hasCloudInputs(module)) {
        return std::nullopt;
    }
    for (const catalog::Input& input : module.inputs) {
        if (inputs.value(input.name).isNull() || !inputs.contains(input.name)) {
            inputs.insert(input.name, input.defaultValue);
        }
    }
    auto api = providers::openAccount(services.vault(cluster), provider.name(), cluster.deployment.account,
                                      progress, inputs);
    if (!api) {
        return std::nullopt;
    }
    return CloudOrder{std::move(api), inputs};
}

store::ListPrice CloudOrder::price() const
{
    const providers::Price running = api->priceOf(inputs);
    return {running.perHour, api->priceWhileStopped(inputs).perHour, running.currency};
}

QString checkCloudOrder(Operation& operation)
{
    Progress& progress = operation.progress;
    const std::optional<CloudOrder> order = cloudOrderOf(operation.cluster, operation.services, progress);
    if (!order) {
        return {};
    }
    progress.step("Checking the account and its quota");
    try {
        order->api->requireRoomFor(order->inputs, order->inputs["deployment_id"].toString());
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
        price = order->price();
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

QString priceText(const providers::Price& price)
{
    return moneyText(price.perHour, price.currency) + " an hour, or " +
           moneyText(price.perMonth(), price.currency) + " a month";
}

} // namespace hpcdeck::deploy
