#pragma once

#include "services/cloud/adapter.h"
#include "services/cloud/aws/client.h"

namespace hpcdeck::cloud {

// One account. Its parts are in adapter.cpp, offers.cpp and inventory.cpp.
class AwsAdapter : public Adapter {
public:
    AwsAdapter(vault::SecretValues account, QString region, Progress& progress);

    QList<Finding> check() override;
    void requireUsable() override;
    QList<Limit> limits(const QString& region, const QStringList& wanted) override;

    QList<Region> regions() override;
    QList<Flavor> flavors(const QString& region) override;
    void addGpusAndPrices(const QString& region, QList<Flavor>& flavors) override;
    QStringList images(const QString& region) override;
    std::optional<Price> priceOf(const QString& region, const QString& code) override;
    QMap<QString, QList<Choice>> choices(const QString& region) override;

    QList<Resource> resources() override;
    bool exists(const Resource& resource) override;
    void remove(const Resource& resource) override;
    void renameVolume(const Resource& volume, const QString& name) override;

    Instance instance(const QString& id) override;
    QList<Instance> instances() override;
    bool switchOn(const Instance& instance) override;
    bool switchOff(const Instance& instance) override;

private:
    using Arguments = AwsClient::Arguments;

    static Arguments filter(const QString& name, const QString& value);
    static QString nameIn(const QJsonValue& tagged);
    // The measure of the quota that counts a flavor's vCPUs.
    static QString measureOf(const QString& flavor, bool isSpot);

    QString caller();
    // Those of the module's policy. Throws where IAM does not tell.
    QStringList lackedRights();
    QJsonArray describe(const QString& region, const QString& what, const QString& key,
                        const Arguments& arguments = {});
    // But for those that are terminated.
    QList<QJsonValue> rawInstances(const QString& region, const Arguments& arguments);
    // Each as the price list has it.
    QList<QJsonValue> products(const QString& region, const QString& service, Arguments terms);
    QList<Resource> resourcesOf(const QString& type, const QString& region);
    // Ends what would keep it from being deleted.
    void release(const Resource& resource);

    Progress& m_progress;
    AwsClient m_client;
    QString m_region;
    QHash<QString, QList<Flavor>> m_flavors;
};

} // namespace hpcdeck::cloud
