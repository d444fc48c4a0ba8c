#include "services/monitor/cost.h"

#include "services/cluster/kind.h"
#include "services/deploy/cloud_order.h"

namespace hpcdeck::monitor {

Cost costOf(const Cluster& cluster, Services& services, Progress& progress)
{
    if (!cluster::can(cluster, cluster::Ability::Change)) {
        return {.cluster = cluster.name, .note = "hpcdeck did not deploy it."};
    }
    if (!cluster::kindOf(cluster).isBilled(cluster)) {
        return {cluster.name, providers::Price()};
    }
    try {
        const std::optional<deploy::CloudOrder> order = deploy::cloudOrderOf(cluster, services, progress);
        if (!order) {
            return {.cluster = cluster.name,
                    .note = "Prices are known only for the hpc module, with an account and plain inputs."};
        }
        const store::ListPrice price = order->price();
        const Cluster priced =
            services.store.update(cluster.name, [&](Cluster& stored) { stored.deployment.price = price; });
        const QString note = priced.deployment.stopped ? "It is stopped. Its snapshots are not counted." : "";
        return {cluster.name, lastKnownPrice(priced), note};
    } catch (const Error& error) {
        progress.throwIfCancelled();
        return {.cluster = cluster.name, .note = error.sentence(), .failed = true};
    }
}

std::optional<providers::Price> lastKnownPrice(const Cluster& cluster)
{
    const store::ListPrice& price = cluster.deployment.price;
    if (price.currency.isEmpty()) {
        return std::nullopt;
    }
    return providers::Price{cluster.deployment.stopped ? price.stopped : price.running, price.currency};
}

QList<providers::Price> totalsOf(const QList<providers::Price>& prices)
{
    QMap<QString, providers::Price> totals;
    for (const providers::Price& price : prices) {
        if (price.perHour > 0) {
            totals[price.currency] = {totals[price.currency].perHour + price.perHour, price.currency};
        }
    }
    return totals.values();
}

} // namespace hpcdeck::monitor
