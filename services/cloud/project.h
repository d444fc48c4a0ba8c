#pragma once

#include "services/cloud/adapter.h"
#include "services/cloud/clouds.h"
#include "services/cloud/price_list.h"
#include "services/store/cluster.h"

namespace hpcdeck::cloud {

// The instances that an order to stop or start has not moved.
struct Switched {
    QStringList deleted; // Their ids.
    QStringList stuck;   // A sentence about each.
};

// One account's project in any cloud that has an adapter. Its parts are in offers.cpp, quota.cpp,
// inventory.cpp and power.cpp. Each call may wait for the network. One thread uses it.
class Project {
public:
    Project(const Cloud& cloud, std::unique_ptr<Adapter> adapter, QString region, Progress& progress)
        : m_cloud(cloud), m_adapter(std::move(adapter)), m_region(std::move(region)), m_progress(progress)
    {
    }

    const Cloud& cloud() const { return m_cloud; }
    QList<Finding> check() { return m_adapter->check(); }
    // For what a catalog entry asks, to which this adds nothing.
    Adapter& adapter() { return *m_adapter; }

    QList<Region> regions();
    QList<Flavor> flavors(const QString& region);
    // Those that a cluster can run on.
    QStringList images(const QString& region);
    QMap<QString, QList<Choice>> choices(const QString& region) { return m_adapter->choices(region); }
    // Null where the operator has to choose.
    QJsonObject defaults(const QString& region) { return m_adapter->defaults(region); }
    // A value for each input that is null and needs one. Throws where the project has no default for it, or
    // lacks what an input names.
    QJsonObject missingValuesOf(const QJsonObject& inputs);
    // Some codes in cloud.json take a size from the `inputs`.
    PriceList pricesFor(const store::ClusterSpec& spec, const QJsonObject& inputs);
    Price priceOfVolume(const QString& region, int sizeGb);

    // Throws where the project cannot have that cluster, given what the deployment has in it already, and
    // the kept home that it takes up.
    void requireRoomFor(const store::ClusterSpec& spec, const QString& deploymentId,
                        const QString& keptHomeId = {});
    // The same for what a plan adds, in a cloud whose cloud.json says how to read that.
    void requireRoomFor(const QJsonArray& resourceChanges);
    void requireUsable() { m_adapter->requireUsable(); }
    // Throws where the account may not make the credential with which a head switches its nodes.
    void requireCanMakeCredential() { m_adapter->requireCanMakeCredential(); }
    // A free value for each input that no two clusters may share, and whose value is taken.
    QJsonObject freeValuesFor(const QJsonObject& inputs);

    // In an order in which they can be deleted.
    QList<Resource> resources();
    bool isGone(const QString& type, const QString& id) { return m_adapter->isGone(type, id); }
    bool isVolume(const Resource& resource) const { return m_cloud.type(resource.type).role == "volume"; }
    bool holdsData(const Resource& resource) const { return !m_cloud.type(resource.type).role.isEmpty(); }
    // These two return once the cloud shows the result.
    void remove(const QList<Resource>& resources);
    void renameVolume(const Resource& volume, const QString& name);

    QList<Instance> instances() { return m_adapter->instances(); }
    // Waits until each is on or off, or cannot be. An order that has no effect is given again after
    // `patience`, which doubles each time.
    Switched bringInstancesTo(Instance::Power goal, QStringList ids,
                              std::chrono::milliseconds patience = std::chrono::seconds(10));

private:
    void requireRegion(const QString& region);
    // Throws, on the input that names it, where the region has none of that name.
    Flavor flavorOf(const store::NodeGroup& group, const store::ClusterSpec& spec);
    // 0 where it has its flavor's disk.
    int bootVolumeGb(const store::NodeGroup& group, const Flavor& flavor) const;
    void addQuotaLeft(const QString& region, QList<Flavor>& flavors);
    Price requirePrice(const std::optional<Price>& price, const QString& what) const;
    void await(const QString& what, const std::function<bool()>& isDone) const;

    const Cloud& m_cloud;
    std::unique_ptr<Adapter> m_adapter;
    QString m_region; // That it was opened for; empty for all.
    Progress& m_progress;
};

} // namespace hpcdeck::cloud
