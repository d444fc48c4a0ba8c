#include "services/cloud/openstack/adapter.h"

#include <QJsonArray>

namespace hpcdeck::cloud {
namespace {

constexpr auto routerPortType = "openstack_networking_router_interface_v2";

// A floating IP and a rule have only a description.
Resource resourceOf(const QString& type, const QString& folder, const QString& region, const QJsonValue& item)
{
    const QString id = item["id"].toString();
    const QString name = item["name"].toString(item["description"].toString());
    Resource resource{
        type, name, id, folder + '/' + id, region, item["flavor"]["id"].toString(), item["size"].toInt()};
    resource.labels["hpcdeck"] = item["metadata"]["hpcdeck"].toString(item["description"].toString());
    return resource;
}

Instance instanceOf(const QJsonValue& server)
{
    using enum Instance::Power;
    static const QHash<QString, Instance::Power> powers{
        {"ACTIVE", On},   {"SHUTOFF", Halted},        {"PAUSED", Halted}, {"SUSPENDED", Halted},
        {"SHELVED", Off}, {"SHELVED_OFFLOADED", Off}, {"ERROR", Failed}};
    const QString status = server["OS-EXT-STS:task_state"].toString(server["status"].toString());
    return {server["id"].toString(), server["name"].toString(), status, powers.value(status, Changing)};
}

} // namespace

QList<Resource> OpenStackAdapter::resourcesIn(const QString& region)
{
    QList<Resource> all;
    // The volume that an instance boots from has no name, and goes with it.
    QHash<QString, int> bootSizes;
    const QString volumes = m_client.url("volumev3", region, "volumes");
    for (const QJsonValue volume : m_client.list(volumes + "/detail", "volumes")) {
        if (volume["bootable"] == "true") {
            bootSizes[volume["attachments"][0]["server_id"].toString()] = volume["size"].toInt();
        } else {
            all << resourceOf("openstack_blockstorage_volume_v3", volumes, region, volume);
        }
    }
    const QString servers = m_client.url("compute", region, "servers");
    for (const QJsonValue server : m_client.list(servers + "/detail", "servers")) {
        all << resourceOf("openstack_compute_instance_v2", servers, region, server);
        all.last().sizeGb = bootSizes.value(all.last().id);
    }

    const QList<std::pair<QString, QString>> ofNetwork{{"floatingip", "floatingips"},
                                                       {"router", "routers"},
                                                       {"subnet", "subnets"},
                                                       {"network", "networks"},
                                                       {"secgroup", "security-groups"},
                                                       {"secgroup_rule", "security-group-rules"},
                                                       {"port", "ports"}};
    for (const auto& [kind, path] : ofNetwork) {
        const QString folder = m_client.url("network", region, path);
        for (const QJsonValue item :
             m_client.list(folder + "?project_id=" + projectId(), QString(path).replace('-', '_'))) {
            Resource resource = resourceOf("openstack_networking_" + kind + "_v2", folder, region, item);
            const QString owner = item["device_owner"].toString();
            if (owner.contains("router_interface") || owner.endsWith("router_replicated_interface")) {
                const auto router = std::ranges::find(all, item["device_id"].toString(), &Resource::id);
                resource.type = routerPortType;
                resource.name = router != all.end() ? router->name : QString();
            }
            all << resource;
        }
    }
    return all;
}

QList<Resource> OpenStackAdapter::resources()
{
    QList<Resource> all;
    for (const QString& region : m_region.isEmpty() ? m_client.regions() : QStringList(m_region)) {
        all << resourcesIn(region);
    }
    const QString user = m_client.login()["user"]["id"].toString();
    const QString folder = m_client.url("identity", {}, "users/" + user + "/application_credentials");
    for (const QJsonValue credential : m_client.list(folder, "application_credentials")) {
        if (credential["project_id"] == projectId()) {
            all << resourceOf("openstack_identity_application_credential_v3", folder, {}, credential);
        }
    }
    return all;
}

void OpenStackAdapter::remove(const Resource& resource)
{
    if (resource.type != routerPortType) {
        m_client.change("DELETE", resource.path);
        return;
    }
    const QString router = m_client.find(resource.path)["port"]["device_id"].toString();
    m_client.change(
        "PUT", m_client.url("network", resource.region, "routers/" + router + "/remove_router_interface"),
        {{"port_id", resource.id}});
}

void OpenStackAdapter::renameVolume(const Resource& volume, const QString& name)
{
    m_client.change("PUT", volume.path, {{"volume", QJsonObject{{"name", name}}}});
}

Instance OpenStackAdapter::instance(const QString& id)
{
    const QJsonValue found = m_client.find(serverUrl(id));
    return found.isUndefined() ? Instance{id} : instanceOf(found["server"]);
}

QList<Instance> OpenStackAdapter::instances()
{
    QList<Instance> all;
    for (const QJsonValue server : m_client.list(serverUrl("detail"), "servers")) {
        all << instanceOf(server);
    }
    return all;
}

bool OpenStackAdapter::switchOn(const Instance& instance)
{
    static const QHash<QString, QString> actions{
        {"SHUTOFF", "os-start"}, {"PAUSED", "unpause"}, {"SUSPENDED", "resume"}};
    return m_client.order(serverUrl(instance.id + "/action"),
                          {{actions.value(instance.status, "unshelve"), QJsonValue::Null}});
}

// An instance that is merely shut off holds its host.
bool OpenStackAdapter::switchOff(const Instance& instance)
{
    return m_client.order(serverUrl(instance.id + "/action"), {{"shelve", QJsonValue::Null}});
}

} // namespace hpcdeck::cloud
