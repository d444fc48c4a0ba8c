#pragma once

#include "services/cloud/adapter.h"
#include "services/cloud/openstack/client.h"

namespace hpcdeck::cloud {

// One project. Its parts are in adapter.cpp and inventory.cpp.
class OpenStackAdapter : public Adapter {
public:
    OpenStackAdapter(vault::SecretValues account, QString region, Progress& progress);

    QList<Finding> check() override;
    void requireUsable() override;
    void requireCanMakeCredential() override;
    QList<Limit> limits(const QString& region, const QStringList& wanted) override;

    QList<Region> regions() override;
    QList<Flavor> flavors(const QString& region) override;
    QStringList images(const QString& region) override;
    QMap<QString, QList<Choice>> choices(const QString& region) override;
    QJsonObject defaults(const QString& region) override;
    QList<Choice> list(const QString& kind, const QJsonObject& place) override;

    QList<Resource> resources() override;
    bool exists(const Resource& resource) override { return !m_client.find(resource.path).isUndefined(); }
    void remove(const Resource& resource) override;
    void renameVolume(const Resource& volume, const QString& name) override;

    Instance instance(const QString& id) override;
    QList<Instance> instances() override;
    bool switchOn(const Instance& instance) override;
    bool switchOff(const Instance& instance) override;

private:
    QString projectId() { return m_client.login()["project"]["id"].toString(); }
    QJsonArray externalNetworks(const QString& region);
    QList<Resource> resourcesIn(const QString& region);
    QString serverUrl(const QString& path) { return m_client.url("compute", m_region, "servers/" + path); }

    Progress& m_progress;
    OpenStackClient m_client;
    QString m_region;
};

} // namespace hpcdeck::cloud
