// Project: regions, flavors, images and prices.

#include "services/cloud/images.h"
#include "services/cloud/project.h"
#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::cloud {
namespace {

void sortByName(auto& items)
{
    std::ranges::sort(items,
                      [](const auto& a, const auto& b) { return compareNaturally(a.name, b.name) < 0; });
}

QStringList namesIn(const auto& items)
{
    QStringList names;
    for (const auto& item : items) {
        names << item.name;
    }
    return names;
}

} // namespace

QList<Region> Project::regions()
{
    QList<Region> all = m_adapter->regions();
    sortByName(all);
    return all;
}

void Project::requireRegion(const QString& region)
{
    if (const QStringList names = namesIn(regions()); !names.contains(region)) {
        throw Error::input("The project has no region \"" + region.left(40) + "\" for a cluster.", {},
                           didYouMean(region, names) + "It has: " + names.join(", ") + '.', "region");
    }
}

QList<Flavor> Project::flavors(const QString& region)
{
    requireRegion(region);
    QList<Flavor> all = m_adapter->flavors(region);
    try {
        for (Flavor& flavor : all) {
            m_adapter->addGpusAndPrice(region, flavor);
        }
    } catch (const Error& error) {
        m_progress.throwIfCancelled();
        m_progress.warn("Prices and GPUs are not known. " + error.sentence());
    }
    sortByName(all);
    return all;
}

QStringList Project::images(const QString& region)
{
    requireRegion(region);
    QStringList names = m_adapter->images(region);
    names.removeIf(std::not_fn(canRunCluster));
    names.removeDuplicates();
    names.sort();
    return names;
}

Flavor Project::flavorOf(const store::NodeGroup& group, const store::ClusterSpec& spec)
{
    const QList<Flavor> offered = m_adapter->flavors(spec.region);
    if (const auto found = std::ranges::find(offered, group.flavor, &Flavor::name); found != offered.end()) {
        return *found;
    }
    QString input = group.name == "compute" ? "compute_flavor" : "node_groups";
    if (&group == &spec.head) {
        input = "head_flavor";
    }
    throw Error::input(spec.region + " has no flavor \"" + group.flavor.left(40) + "\".", {},
                       didYouMean(group.flavor, namesIn(offered)) + "`hpcdeck cloud flavors` lists them.",
                       input);
}

Price Project::requirePrice(const std::optional<Price>& price, const QString& what) const
{
    if (!price) {
        throw Error("The catalog of " + m_cloud.title + " has no price for " + what + '.', {},
                    "Look it up on its price list.");
    }
    return *price;
}

Price Project::priceOfVolume(const QString& region, int sizeGb)
{
    const auto type = std::ranges::find(m_cloud.resourceTypes, "volume", &ResourceType::role);
    Price price = requirePrice(m_adapter->priceOf(region, type->price), type->price);
    price.perHour *= sizeGb;
    return price;
}

PriceList Project::pricesFor(const store::ClusterSpec& spec, const QJsonObject& inputs)
{
    static const QRegularExpression placeholder(R"(\{(\w+)\})");
    PriceList prices;
    const auto perHour = [&](const Price& price) {
        prices.currency = price.currency;
        return price.perHour;
    };
    for (const ResourceType& type : m_cloud.resourceTypes) {
        const QString input = placeholder.match(type.price).captured(1);
        if (type.role == "volume" && spec.hasVolume()) {
            prices.fixed += perHour(priceOfVolume(spec.region, spec.homeSizeGb));
        } else if (!input.isEmpty() && !inputs[input].isString()) {
            m_progress.warn("The cost leaves out the " + type.type + ", as the input " + input +
                            " is not known.");
        } else if (type.role.isEmpty() && !type.price.isEmpty()) {
            const QString code = QString(type.price).replace(placeholder, inputs[input].toString());
            prices.fixed += perHour(requirePrice(m_adapter->priceOf(spec.region, code), code));
        }
    }

    const auto addFlavor = [&](const store::NodeGroup& group) {
        if (group.pricePerHour <= 0) {
            Flavor flavor = flavorOf(group, spec);
            m_adapter->addGpusAndPrice(spec.region, flavor);
            prices.flavors[group.flavor].on = perHour(requirePrice(flavor.price, flavor.name));
        }
        // How full the disk is cannot be known here, so all of it counts.
        if (group.elastic > 0) {
            const Price ofGb = m_adapter->priceOf(spec.region, m_cloud.priceOfDiskWhileOff).value_or(Price());
            prices.flavors[group.flavor].off = ofGb.perHour * flavorOf(group, spec).diskGb;
        }
    };
    addFlavor(spec.head);
    for (const store::NodeGroup& group : spec.groups) {
        if (!group.nodes.isEmpty()) {
            addFlavor(group);
        }
    }
    return prices;
}

} // namespace hpcdeck::cloud
