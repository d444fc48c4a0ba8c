#include "services/cloud/ovh/adapter.h"

#include <QJsonArray>

namespace hpcdeck::cloud {
namespace {

constexpr auto instanceType = "ovh_cloud_project_instance";
constexpr auto volumeType = "ovh_cloud_storage_block_volume";
constexpr auto floatingIpType = "ovh_cloud_floating_ip";
constexpr auto gatewayType = "ovh_cloud_project_gateway";
constexpr auto subnetType = "ovh_cloud_project_network_private_subnet_v2";
constexpr auto networkType = "ovh_cloud_project_network_private";
constexpr auto sshKeyType = "ovh_cloud_project_ssh_key";

// Version 2 of the API keeps what was ordered apart, and a floating IP has a description for a name.
Resource resourceOf(const QString& type, const QString& folder, const QJsonValue& item)
{
    const QString id = item["id"].toString();
    const QJsonValue ordered = item["targetSpec"];
    return {.type = type,
            .name =
                item["name"].toString(ordered[type == floatingIpType ? "description" : "name"].toString()),
            .id = id,
            .path = folder + '/' + QUrl::toPercentEncoding(id),
            .region = item["region"].toString(ordered["location"]["region"].toString()),
            .flavorId = item["flavorId"].toString(),
            .sizeGb = ordered["size"].toInt()};
}

// They belong to the account, and to no project. Keys that may not list them have made none.
QList<Resource> credentialsOf(OvhClient& client)
{
    const QString clients = "/me/api/oauth2/client";
    const QString policies = "/v2/iam/policy";
    QList<Resource> all;
    try {
        for (const QJsonValue id : client.list(clients)) {
            const QString path = clients + '/' + QUrl::toPercentEncoding(id.toString());
            all << Resource{"ovh_me_api_oauth2_client", client.find(path)["name"].toString(), id.toString(),
                            path};
        }
        for (const QJsonValue policy : client.list(policies)) {
            all << resourceOf("ovh_iam_policy", policies, policy);
        }
    } catch (const Error& error) {
        if (error.topic() != Error::Topic::Permission) {
            throw;
        }
    }
    return all;
}

} // namespace

QList<Resource> OvhAdapter::resources()
{
    QList<Resource> all = credentialsOf(m_client);
    const auto take = [&](const QString& type, const QString& path) {
        const QJsonArray items = m_client.list(path);
        for (const QJsonValue item : items) {
            all << resourceOf(type, path, item);
        }
        return items;
    };
    take(instanceType, project() + "/instance");
    take(volumeType, volumes());
    take(floatingIpType, floatingIps());
    take(sshKeyType, project() + "/sshkey");

    // A gateway is on a subnet, so only the regions that have a private network are asked.
    QSet<QString> regions;
    for (const QJsonValue network : take(networkType, project() + "/network/private")) {
        for (const QJsonValue place : network["regions"].toArray()) {
            const QString region = project() + "/region/" + place["region"].toString();
            if (place["status"] == "ACTIVE") {
                take(subnetType, region + "/network/" + place["openstackId"].toString() + "/subnet");
            }
            regions << region;
        }
    }
    for (const QString& region : std::as_const(regions)) {
        take(gatewayType, region + "/gateway");
    }
    return all;
}

// For every other type, OVH's provider notices by itself.
bool OvhAdapter::isGone(const QString& type, const QString& id)
{
    const QHash<QString, QString> folders{{instanceType, project() + "/instance/"},
                                          {sshKeyType, project() + "/sshkey/"},
                                          {volumeType, volumes() + '/'}};
    if (!folders.contains(type)) {
        return false;
    }
    // A project that is not found must not pass for an empty one.
    requireProject();
    return m_client.find(folders[type] + QUrl::toPercentEncoding(id)).isUndefined();
}

void OvhAdapter::renameVolume(const Resource& volume, const QString& name)
{
    const QJsonValue now = m_client.get(volume.path);
    const QJsonObject wanted{
        {"name", name}, {"size", now["targetSpec"]["size"]}, {"volumeType", now["targetSpec"]["volumeType"]}};
    m_client.put(volume.path, {{"checksum", now["checksum"]}, {"targetSpec", wanted}});
}

} // namespace hpcdeck::cloud
