// Project: whether there is room for a cluster.

#include "services/cloud/project.h"
#include "services/core/text.h"

namespace hpcdeck::cloud {
namespace {

// How much more a cluster takes, by the measures of the quota. All flavors share them.
using Demand = QHash<QString, qint64>;

void addInstances(Demand& demand, const Flavor& flavor, qint64 count)
{
    demand[Limit::instances] += count;
    demand[Limit::vcpus] += count * flavor.vcpus;
    demand[Limit::memory] += count * flavor.memoryMb;
}

QString inputBehind(const QString& measure, const store::ClusterSpec& spec)
{
    if (QStringList{Limit::instances, Limit::vcpus, Limit::memory}.contains(measure)) {
        return spec.groups.size() > 1 ? "node_groups" : "compute_node_count";
    }
    return measure == Limit::volumeSize ? "home_size_gb" : "region";
}

} // namespace

void Project::requireRoomFor(const store::ClusterSpec& spec, const QString& deploymentId,
                             const QString& keptHomeId)
{
    m_adapter->requireUsable();
    requireRegion(spec.region);
    const QList<Flavor> offered = m_adapter->flavors(spec.region);

    Demand demand{{Limit::volumeSize, spec.homeSizeGb}};
    for (const ResourceType& type : m_cloud.resourceTypes) {
        demand[type.quota] += type.role != "volume" || spec.hasVolume() ? 1 : 0;
    }
    bool runsRetiredFlavor = false;
    for (const Resource& held : m_adapter->resources()) {
        const bool isTakenUp = !keptHomeId.isEmpty() && held.name.contains(keptHomeId);
        if (held.region != spec.region || (!held.name.contains(deploymentId) && !isTakenUp)) {
            continue;
        }
        demand[m_cloud.type(held.type).quota] -= 1;
        demand[Limit::volumeSize] -= held.sizeGb;
        if (const auto flavor = std::ranges::find(offered, held.flavorId, &Flavor::id);
            flavor != offered.end()) {
            addInstances(demand, *flavor, -1);
        } else if (!held.flavorId.isEmpty()) {
            runsRetiredFlavor = true;
        }
    }
    // What runs already is not judged again, so a flavor that is retired stops no change.
    const auto addMachines = [&](const store::NodeGroup& group, qint64 count) {
        const bool isOffered = std::ranges::find(offered, group.flavor, &Flavor::name) != offered.end();
        if (count > 0 && (isOffered || !runsRetiredFlavor)) {
            addInstances(demand, flavorOf(group, spec), count);
        }
    };
    addMachines(spec.head, 1);
    for (const store::NodeGroup& group : spec.groups) {
        addMachines(group, group.nodes.size());
    }

    for (const Limit& limit : m_adapter->limits(spec.region)) {
        const qint64 needed = demand.value(limit.measure);
        const qint64 left = std::max<qint64>(limit.most - limit.used, 0);
        if (limit.most >= 0 && needed > left) {
            throw Error::input("The project's quota in " + spec.region + " is too small.",
                               QString("The cluster needs %1 more %2, and %3 are left.")
                                   .arg(grouped(needed), limit.measure, grouped(left)),
                               "Ask for less, or raise the quota in the console of " + m_cloud.title + '.',
                               inputBehind(limit.measure, spec));
        }
    }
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
