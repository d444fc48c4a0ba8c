#include "services/providers/ovh/api.h"

#include <QDeadlineTimer>
#include <QJsonArray>

namespace hpcdeck::providers {
namespace {

constexpr auto instanceType = "ovh_cloud_project_instance";
constexpr auto floatingIpType = "ovh_cloud_floating_ip";
constexpr auto gatewayType = "ovh_cloud_project_gateway";
constexpr auto subnetType = "ovh_cloud_project_network_private_subnet_v2";
constexpr auto networkType = "ovh_cloud_project_network_private";
constexpr auto sshKeyType = "ovh_cloud_project_ssh_key";

} // namespace

// Each can be deleted once those before it are gone.
QStringList OvhApi::resourceTypes() const
{
    return {instanceType, floatingIpType, gatewayType, subnetType, networkType, sshKeyType};
}

QList<CloudResource> OvhApi::resources()
{
    QList<CloudResource> all;
    const auto take = [&](const QString& type, const QString& path) {
        const QJsonArray items = m_client.list(path);
        for (const QJsonValue item : items) {
            const QString id = item["id"].toString();
            const QJsonValue name = type == floatingIpType ? item["targetSpec"]["description"] : item["name"];
            all << CloudResource{type, name.toString(), id, path + '/' + QUrl::toPercentEncoding(id),
                                 type == instanceType};
        }
        return items;
    };
    take(instanceType, project() + "/instance");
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

    const QStringList order = resourceTypes();
    std::stable_sort(all.begin(), all.end(), [&](const CloudResource& a, const CloudResource& b) {
        return order.indexOf(a.type) < order.indexOf(b.type);
    });
    return all;
}

// For every other type, OVH's provider notices by itself.
bool OvhApi::isGone(const QString& type, const QString& id)
{
    if (type != instanceType && type != sshKeyType) {
        return false;
    }
    // A project that is not found must not pass for an empty one.
    requireProject();
    const QString folder = type == instanceType ? "/instance/" : "/sshkey/";
    return m_client.find(project() + folder + QUrl::toPercentEncoding(id)).isUndefined();
}

void OvhApi::awaitGone(const QList<CloudResource>& resources)
{
    const QDeadlineTimer deadline(std::chrono::minutes(10));
    for (const CloudResource& resource : resources) {
        while (!m_client.find(resource.path).isUndefined()) {
            if (deadline.hasExpired()) {
                throw Error("OVH has not deleted " + resource.name + " after ten minutes.",
                            "It may still be billed.", "Look at it in OVH's console, and try again.");
            }
            m_progress.pause(std::chrono::seconds(1));
        }
    }
}

void OvhApi::remove(const QList<CloudResource>& resources)
{
    for (const QString& type : resourceTypes()) {
        QList<CloudResource> batch = resources;
        batch.removeIf([&](const CloudResource& resource) { return resource.type != type; });
        for (const CloudResource& resource : std::as_const(batch)) {
            m_progress.step("Deleting the " + type + ' ' + resource.name);
            m_client.remove(resource.path);
        }
        awaitGone(batch);
    }
}

} // namespace hpcdeck::providers
