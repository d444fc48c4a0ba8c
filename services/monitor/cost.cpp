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
        cloud::Price given;
        for (const store::NodeGroup& group : cluster.deployment.spec.groups) {
            given.perHour +=
                cluster.deployment.stopped ? 0 : group.pricePerHour * static_cast<double>(group.nodes.size());
        }
        return {cluster.name, given};
    }
    try {
        const std::unique_ptr<cloud::Project> project = deploy::projectOf(cluster, services, progress);
        const deploy::CloudOrder order = project ? deploy::CloudOrder::of(cluster) : deploy::CloudOrder();
        if (order.spec.region.isEmpty()) {
            return {.cluster = cluster.name,
                    .note = "Prices are known only for the hpc module, with an account."};
        }
        const store::ListPrice price = project->priceOf(order.spec, order.inputs);
        const Cluster priced =
            services.store.update(cluster.name, [&](Cluster& stored) { stored.deployment.price = price; });
        QString note = priced.deployment.stopped ? "It is stopped. Its snapshots are not counted." : "";
        if (priced.pending.work == Work::Stop) {
            note = "Its stop is unfinished, so all its instances are counted.";
        }
        return {cluster.name, lastKnownPrice(priced), note};
    } catch (const Error& error) {
        progress.throwIfCancelled();
        return {.cluster = cluster.name, .note = error.sentence(), .failed = true};
    }
}

std::optional<cloud::Price> lastKnownPrice(const Cluster& cluster)
{
    const store::ListPrice& price = cluster.deployment.price;
    if (price.currency.isEmpty()) {
        return std::nullopt;
    }
    const bool isStopped = cluster.deployment.stopped && cluster.pending.work != Work::Stop;
    return cloud::Price{isStopped ? price.stopped : price.running, price.currency};
}

QList<cloud::Price> totalsOf(const QList<cloud::Price>& prices)
{
    QMap<QString, cloud::Price> totals;
    for (const cloud::Price& price : prices) {
        if (price.perHour > 0) {
            totals[price.currency] = {totals[price.currency].perHour + price.perHour, price.currency};
        }
    }
    return totals.values();
}

} // namespace hpcdeck::monitor
