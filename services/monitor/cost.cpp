#include "services/monitor/cost.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/deploy/cloud_order.h"

namespace hpcdeck::monitor {
namespace {

cloud::Price leastOf(const store::ListPrice& price, const Cluster& cluster)
{
    if (cluster.deployment.stopped && cluster.pending.work != Work::Stop) {
        return {price.stopped, price.currency};
    }
    return {cluster.deployment.spec.isElastic() ? price.idle : price.running, price.currency};
}

void addWhatHeadHasCounted(Cost& cost, const Cluster& cluster, Services& services, Progress& progress)
{
    try {
        slurm::Slurm head = cluster::connectTo(cluster, services, progress);
        cost.month = head.read(slurm::queries::head()).value(0).power;
    } catch (const Error& error) {
        progress.throwIfCancelled();
        cost.note = error.sentence() + ' ';
    }
    if (cost.month && cost.month->perHour) {
        cost.price = {*cost.month->perHour, cost.month->currency};
        return;
    }
    cost.month.reset();
    cost.price = {cost.perHourMax.value_or(0), cost.price.value_or(cloud::Price()).currency};
    cost.note += "The head has not said which nodes are on, so all are counted.";
    cost.failed = true;
}

Cost costAt(const store::ListPrice& price, const Cluster& cluster, Services& services, Progress& progress)
{
    const store::Deployment& deployment = cluster.deployment;
    Cost cost{.cluster = cluster.name, .price = leastOf(price, cluster), .perHourMax = price.running};
    if (deployment.spec.budget > 0) {
        cost.budget = deployment.spec.budget;
    }
    if (cluster.pending.work == Work::Stop) {
        cost.price = {price.running, price.currency};
        cost.note = "Its stop is unfinished, so all its instances are counted.";
    } else if (deployment.stopped) {
        const cloud::Cloud* cloud = cluster::cloudWithAdapterOf(cluster);
        const bool billsSnapshots = cloud != nullptr && !cloud->priceOfDiskWhileOff.isEmpty();
        cost.note = billsSnapshots ? "It is stopped. Its snapshots are not counted." : "";
    } else if (deployment.spec.isElastic()) {
        addWhatHeadHasCounted(cost, cluster, services, progress);
    }
    return cost;
}

} // namespace

Cost costOf(const Cluster& cluster, Services& services, Progress& progress)
{
    if (!cluster::can(cluster, cluster::Ability::Change)) {
        return {.cluster = cluster.name, .note = "hpcdeck did not deploy it."};
    }
    if (!cluster::kindOf(cluster).isBilled(cluster)) {
        return costAt(cloud::PriceList().totalFor(cluster.deployment.spec), cluster, services, progress);
    }
    try {
        const std::unique_ptr<cloud::Project> project = deploy::projectOf(cluster, services, progress);
        const deploy::CloudOrder order = project ? deploy::CloudOrder::of(cluster) : deploy::CloudOrder();
        if (order.spec.region.isEmpty()) {
            return {.cluster = cluster.name,
                    .note = "Prices are known only for the hpc module, with an account."};
        }
        const store::ListPrice price = project->pricesFor(order.spec, order.inputs).totalFor(order.spec);
        if (price.running == 0) {
            return {.cluster = cluster.name,
                    .note = "Its cloud has no price list. Give a group a price_per_hour."};
        }
        const Cluster priced =
            services.store.update(cluster.name, [&](Cluster& stored) { stored.deployment.price = price; });
        return costAt(price, priced, services, progress);
    } catch (const Error& error) {
        progress.throwIfCancelled();
        return {.cluster = cluster.name, .note = error.sentence(), .failed = true};
    }
}

std::optional<cloud::Price> lastKnownPrice(const Cluster& cluster)
{
    const store::ListPrice& price = cluster.deployment.price;
    return price.currency.isEmpty() ? std::nullopt : std::optional(leastOf(price, cluster));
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
