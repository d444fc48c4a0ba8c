#pragma once

#include "services/cloud/adapter.h"
#include "services/cloud/ovh/client.h"

namespace hpcdeck::cloud {

// One Public Cloud project. Its parts are in adapter.cpp, offers.cpp, inventory.cpp and shelving.cpp.
class OvhAdapter : public Adapter {
public:
    OvhAdapter(vault::SecretValues account, Progress& progress);

    QList<Finding> check() override;
    void requireUsable() override;
    void requireCanMakeCredential() override;
    QList<Limit> limits(const QString& region, const QStringList& wanted) override;
    QMap<QString, QList<int>> takenNumbers() override;

    QList<Region> regions() override;
    QList<Flavor> flavors(const QString& region) override;
    void addGpusAndPrices(const QString& region, QList<Flavor>& flavors) override;
    QStringList images(const QString& region) override;
    std::optional<Price> priceOf(const QString& region, const QString& code) override;

    QList<Resource> resources() override;
    bool isGone(const QString& type, const QString& id) override;
    bool exists(const Resource& resource) override { return !m_client.find(resource.path).isUndefined(); }
    void remove(const Resource& resource) override { m_client.remove(resource.path); }
    void renameVolume(const Resource& volume, const QString& name) override;

    Instance instance(const QString& id) override;
    QList<Instance> instances() override;
    bool switchOn(const Instance& instance) override;
    bool switchOff(const Instance& instance) override;

private:
    // The paths of the project in the two versions of the API.
    QString project() const;
    QString projectV2() const;
    QString floatingIps() const { return projectV2() + "/publicIp/floating"; }
    QString volumes() const { return projectV2() + "/storage/block/volume"; }
    QString instancePath(const QString& id) const;
    void addGpusAndPrice(const QString& region, Flavor& flavor);
    void requireProject();
    void requireVrack();
    void requireRights();
    // As OVH describes them. Each is asked for once.
    QJsonValue rawRegion(const QString& region);
    QList<QJsonObject> rawFlavors(const QString& region);
    // One plan of the public catalog, in the variant for that region; empty where it has none.
    QJsonObject plan(const QString& region, const QString& code);

    Progress& m_progress;
    OvhClient m_client;
    QHash<QString, QJsonValue> m_regions;
    QHash<QString, QList<QJsonObject>> m_flavors;
    QHash<QString, QJsonObject> m_plans;
    QString m_currency;
};

} // namespace hpcdeck::cloud
