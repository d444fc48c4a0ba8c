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

QString Flavor::sizeInWords() const
{
    QStringList parts{counted(vcpus, "vCPU"),
                      QString::number(static_cast<double>(memoryMb) / 1024, 'g', 4) + " GiB"};
    if (gpus.value_or(0) > 0) {
        parts << counted(gpus.value_or(0), "GPU");
    }
    return parts.join(", ");
}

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
    const auto attempt = [this](const QString& warning, const std::function<void()>& add) {
        try {
            add();
        } catch (const Error& error) {
            m_progress.throwIfCancelled();
            m_progress.warn(warning + ' ' + error.sentence());
        }
    };
    attempt("Prices and GPUs are not known.", [&] { m_adapter->addGpusAndPrices(region, all); });
    attempt("The quota is not known.", [&] { addQuotaLeft(region, all); });
    sortByName(all);
    // The sizes of one family, such as m1.small and m1.large, go from small to large.
    std::ranges::stable_sort(all, [](const Flavor& a, const Flavor& b) {
        const int order = compareNaturally(a.name.section('.', 0, 0), b.name.section('.', 0, 0));
        return order != 0 ? order < 0 : a.vcpus < b.vcpus;
    });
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

QJsonObject Project::missingValuesOf(const QJsonObject& inputs)
{
    const QString region = inputs["region"].toString();
    requireRegion(region);
    const QMap<QString, QList<Choice>> offered = choices(region);
    const auto listOf = [&](const QString& input) {
        const QStringList names = namesIn(offered[input]);
        return names.isEmpty()
                   ? "The project has none in " + region + ". Ask the cloud's administrators for one."
                   : "Choose one of: " + names.join(", ") + '.';
    };
    for (const QString& input : offered.keys()) {
        const QString value = inputs[input].toString();
        if (!value.isEmpty() && !namesIn(offered[input]).contains(value)) {
            throw Error::input(region + " has no " + input + " \"" + value.left(40) + "\" for a cluster.", {},
                               listOf(input), input);
        }
    }

    QJsonObject missing;
    const QJsonObject usual = defaults(region);
    for (const QString& input : usual.keys()) {
        if (inputs[input].isNull() && usual[input].isNull()) {
            throw Error::input("The input " + input + " has no default in this project.", {},
                               offered.contains(input) ? listOf(input) : "Give it a value.", input);
        }
        if (inputs[input].isNull()) {
            missing[input] = usual[input];
        }
    }
    return missing;
}

int Project::bootVolumeGb(const store::NodeGroup& group, const Flavor& flavor) const
{
    if (m_cloud.rootDiskGb > 0 && group.diskGb > 0) {
        return group.diskGb;
    }
    return flavor.diskGb == 0 ? m_cloud.rootDiskGb : 0;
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
        throw Error("The price list of " + m_cloud.title + " has no price for " + what + '.', {},
                    "Look it up on the cloud's website.");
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
    if (m_cloud.hasNoPrices) {
        return PriceList::ofInput(inputs["prices"].toObject());
    }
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

    const auto addMachines = [&](const store::NodeGroup& group, qsizetype count) {
        // A flavor that is retired needs a price of the operator's.
        QList<Flavor> one = m_adapter->flavors(spec.region);
        one.removeIf([&](const Flavor& flavor) { return flavor.name != group.flavor; });
        if (group.pricePerHour <= 0) {
            one = {flavorOf(group, spec)};
            m_adapter->addGpusAndPrices(spec.region, one);
            prices.flavors[group.flavor].on = perHour(requirePrice(one.first().price, group.flavor));
        }
        if (const int size = bootVolumeGb(group, one.value(0)); size > 0) {
            prices.fixed += perHour(priceOfVolume(spec.region, size * static_cast<int>(count)));
        }
        // How full the disk is cannot be known here, so all of it counts.
        if (group.elastic > 0 && !m_cloud.priceOfDiskWhileOff.isEmpty()) {
            const Price ofGb = m_adapter->priceOf(spec.region, m_cloud.priceOfDiskWhileOff).value_or(Price());
            prices.flavors[group.flavor].off = ofGb.perHour * one.value(0).diskGb;
        }
    };
    addMachines(spec.head, 1);
    for (const store::NodeGroup& group : spec.groups) {
        if (!group.nodes.isEmpty()) {
            addMachines(group, group.nodes.size());
        }
    }
    return prices;
}

} // namespace hpcdeck::cloud
