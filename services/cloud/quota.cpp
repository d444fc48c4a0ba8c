// Project: whether there is room for a cluster.

#include "services/catalog/type.h"
#include "services/cloud/project.h"
#include "services/core/text.h"
#include <QJsonArray>

namespace hpcdeck::cloud {
namespace {

// How much more a cluster takes, by the measures of the quota. All flavors share them.
using Demand = QHash<QString, qint64>;

void addInstances(Demand& demand, const Flavor& flavor, bool isSpot, qint64 count)
{
    demand[Limit::instances] += count;
    demand[isSpot ? flavor.spotMeasure : flavor.vcpuMeasure] += count * flavor.vcpus;
    demand[Limit::memory] += count * flavor.memoryMb;
}

qint64 leftOf(const Limit& limit)
{
    return std::max<qint64>(limit.most - limit.used, 0);
}

QString inputBehind(const QString& measure, const store::ClusterSpec& spec)
{
    if (measure == Limit::instances || measure == Limit::memory || measure.contains(Limit::vcpus)) {
        return spec.groups.size() > 1 ? "node_groups" : "compute_node_count";
    }
    return measure == Limit::volumeSize ? "home_size_gb" : "region";
}

void requireWithin(const QList<Limit>& limits, const Demand& demand, const Cloud& cloud,
                   const store::ClusterSpec& spec)
{
    for (const Limit& limit : limits) {
        const qint64 needed = demand.value(limit.measure);
        const qint64 left = leftOf(limit);
        if (limit.most >= 0 && needed > left) {
            throw Error::input("The project's quota in " + spec.region + " is too small.",
                               QString("The cluster needs %1 more %2, and %3 are left.")
                                   .arg(grouped(needed), limit.measure, grouped(left)),
                               "Ask for less, or raise the quota in the console of " + cloud.title + '.',
                               inputBehind(limit.measure, spec));
        }
    }
}

} // namespace

void Project::addQuotaLeft(const QString& region, QList<Flavor>& flavors)
{
    Demand ofAll;
    for (const Flavor& flavor : std::as_const(flavors)) {
        if (!flavor.available) {
            addInstances(ofAll, flavor, false, 1);
        }
    }
    if (ofAll.isEmpty()) {
        return;
    }
    const QList<Limit> limits = m_adapter->limits(region, ofAll.keys());
    for (Flavor& flavor : flavors) {
        Demand ofOne;
        addInstances(ofOne, flavor, false, 1);
        for (const Limit& limit : limits) {
            if (limit.most >= 0 && ofOne.value(limit.measure) > 0) {
                const auto fits = static_cast<int>(leftOf(limit) / ofOne[limit.measure]);
                flavor.available = std::min(flavor.available.value_or(fits), fits);
            }
        }
    }
}

void Project::requireRoomFor(const store::ClusterSpec& spec, const QString& deploymentId,
                             const QString& keptHomeId)
{
    requireRegion(spec.region);
    const QList<Flavor> offered = m_adapter->flavors(spec.region);

    Demand demand{{Limit::volumeSize, spec.homeSizeGb}};
    for (const ResourceType& type : m_cloud.resourceTypes) {
        demand[type.quota] += type.role != "volume" || spec.hasVolume() ? 1 : 0;
    }
    const QString volumes = std::ranges::find(m_cloud.resourceTypes, "volume", &ResourceType::role)->quota;
    bool runsRetiredFlavor = false;
    for (const Resource& held : m_adapter->resources()) {
        const bool isTakenUp = !keptHomeId.isEmpty() && held.name.contains(keptHomeId);
        if (held.region != spec.region || (!held.name.contains(deploymentId) && !isTakenUp)) {
            continue;
        }
        demand[m_cloud.type(held.type).quota] -= 1;
        demand[Limit::volumeSize] -= held.sizeGb;
        demand[volumes] -= held.sizeGb > 0 && !isVolume(held) ? 1 : 0;
        if (const auto flavor = std::ranges::find(offered, held.flavorId, &Flavor::id);
            flavor != offered.end()) {
            addInstances(demand, *flavor, held.isSpot, -1);
        } else if (!held.flavorId.isEmpty()) {
            runsRetiredFlavor = true;
        }
    }
    // What runs already is not judged again, so a flavor that is retired stops no change.
    const auto addMachines = [&](const store::NodeGroup& group, qint64 count) {
        const bool isOffered = std::ranges::find(offered, group.flavor, &Flavor::name) != offered.end();
        if (count > 0 && (isOffered || !runsRetiredFlavor)) {
            const Flavor flavor = flavorOf(group, spec);
            addInstances(demand, flavor, group.isSpot, count);
            const int bootGb = bootVolumeGb(group, flavor);
            demand[Limit::volumeSize] += count * bootGb;
            demand[volumes] += bootGb > 0 ? count : 0;
        }
    };
    addMachines(spec.head, 1);
    for (const store::NodeGroup& group : spec.groups) {
        addMachines(group, group.nodes.size());
    }

    requireWithin(m_adapter->limits(spec.region, demand.keys()), demand, m_cloud, spec);
}

void Project::requireRoomFor(const QJsonArray& resourceChanges)
{
    const auto volumeType = std::ranges::find(m_cloud.resourceTypes, "volume", &ResourceType::role);
    if (volumeType == m_cloud.resourceTypes.end() || volumeType->sizeAt.isEmpty()) {
        return;
    }
    const QString place = m_region.isEmpty() ? regions().value(0).name : m_region;
    const QList<Flavor> offered = m_adapter->flavors(place);
    Demand demand;
    const auto add = [&](const ResourceType& type, const QJsonValue& values, qint64 count) {
        if (!values.isObject()) {
            return;
        }
        const qint64 sizeGb = catalog::valueAt(values, type.sizeAt.split('.')).toInteger();
        demand[type.quota] += count;
        demand[Limit::volumeSize] += count * sizeGb;
        demand[volumeType->quota] += type.role == "instance" && sizeGb > 0 ? count : 0;
        const auto flavor = std::ranges::find(offered, values[type.flavorAt].toString(), &Flavor::name);
        if (flavor != offered.end()) {
            addInstances(demand, *flavor, false, count);
        }
    };
    for (const QJsonValue change : resourceChanges) {
        const ResourceType type = m_cloud.type(change["type"].toString());
        if (change["mode"] == "managed" && !type.type.isEmpty()) {
            add(type, change["change"]["before"], -1);
            add(type, change["change"]["after"], 1);
        }
    }
    requireWithin(m_adapter->limits(place, demand.keys()), demand, m_cloud, {.region = place});
}

QJsonObject Project::freeValuesFor(const QJsonObject& inputs)
{
    const QMap<QString, QList<int>> taken = m_adapter->takenNumbers();
    QJsonObject values;
    for (auto it = taken.begin(); it != taken.end(); ++it) {
        for (int number = inputs[it.key()].toInt(-1); it->contains(number);) {
            values[it.key()] = ++number;
        }
    }
    return values;
}

} // namespace hpcdeck::cloud
