#pragma once

#include "services/providers/cloud_api.h"
#include "services/providers/ovh/client.h"

namespace hpcdeck::providers {

// One Public Cloud project. Its parts are in api.cpp, offers.cpp, inventory.cpp and shelving.cpp.
class OvhApi : public CloudApi {
public:
    OvhApi(vault::SecretValues account, Progress& progress);

    QList<Finding> check() override;
    void requireRoomFor(const QJsonObject& inputs, const QString& deploymentId) override;

    QList<Region> regions() override;
    QList<Flavor> flavors(const QString& region) override;
    QStringList images(const QString& region) override;
    Price priceOf(const QJsonObject& inputs) override;
    Price priceWhileStopped(const QJsonObject& inputs) override;
    QJsonObject freeValuesFor(const QJsonObject& inputs) override;

    QList<CloudResource> resources() override;
    QStringList resourceTypes() const override;
    bool isGone(const QString& type, const QString& id) override;
    void remove(const QList<CloudResource>& resources) override;

    QStringList stopInstances(const QStringList& ids) override;
    QStringList startInstances(const QStringList& ids) override;
    QString billedWhileStopped() const override;

private:
    // The paths of the project in the two versions of the API.
    QString project() const;
    QString floatingIps() const;
    void requireProject();
    void requireVrack();
    void requireRights();
    void requireRegion(const QString& region);
    // The region's Linux flavors, as OVH describes them.
    QList<QJsonObject> rawFlavors(const QString& region);
    // Throws, on that input, where the region has none of its name.
    QJsonObject rawFlavor(const QJsonObject& inputs, const QString& input);
    static qint64 memoryMbOf(const QJsonObject& flavor);
    // One plan of the public catalog; empty where it has none.
    QJsonObject plan(const QString& code);
    std::optional<Price> priceOfPlan(const QString& code);
    Price requirePriceOfPlan(const QString& code);
    void awaitGone(const QList<CloudResource>& resources);
    // `orders` has the call that an instance needs, by its status. Any other status is on its way to one of
    // those, or to a goal.
    QStringList bringInstancesTo(const QStringList& goals, const QHash<QString, QString>& orders,
                                 QStringList ids);

    Progress& m_progress;
    OvhClient m_client;
    QHash<QString, QList<QJsonObject>> m_flavors;
    QHash<QString, QJsonObject> m_plans;
    QString m_currency;
};

} // namespace hpcdeck::providers
