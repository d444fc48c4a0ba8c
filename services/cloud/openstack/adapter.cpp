#include "services/cloud/openstack/adapter.h"

#include "services/cloud/checklist.h"
#include "services/cloud/images.h"
#include "services/core/text.h"

#include <QJsonArray>

namespace hpcdeck::cloud {
namespace {

// A site passes cards through, as "a100:2", or asks Placement for them.
int gpusOf(const QJsonValue& extraSpecs)
{
    int gpus =
        extraSpecs["resources:VGPU"].toString().toInt() + extraSpecs["resources:PGPU"].toString().toInt();
    for (const QString& alias : extraSpecs["pci_passthrough:alias"].toString().split(',')) {
        gpus += alias.section(':', 1).toInt();
    }
    return gpus;
}

} // namespace

OpenStackAdapter::OpenStackAdapter(vault::SecretValues account, QString region, Progress& progress)
    : m_progress(progress), m_client(std::move(account), progress), m_region(std::move(region))
{
}

// A site may call the role that creates anything, but this one never does.
void OpenStackAdapter::requireUsable()
{
    const QJsonArray roles = m_client.login()["roles"].toArray();
    if (std::all_of(roles.begin(), roles.end(),
                    [](const QJsonValue& role) { return role["name"] == "reader"; })) {
        throw Error("The account has read-only access.", "Its one role in the project is reader.",
                    "Ask the site for the role member.", Error::Kind::Refused);
    }
}

void OpenStackAdapter::requireCanMakeCredential()
{
    if (m_client.login()["application_credential"]["restricted"].toBool()) {
        throw Error::input(
            "The account may not make the credential that the head needs to power elastic nodes on and off.",
            "It is a restricted application credential.",
            "Make one that is unrestricted, or keep all nodes always on.", "account");
    }
}

QList<Finding> OpenStackAdapter::check()
{
    Checklist list(m_progress);
    if (!list.check("keys", [this] {
            return "accepted for the project " + m_client.login()["project"]["name"].toString();
        })) {
        return list.findings;
    }
    list.check("rights", [this] {
        requireUsable();
        return "the role may create";
    });
    // One region that works is enough.
    const QString region = m_region.isEmpty() ? m_client.regions().value(0) : m_region;
    const QList<QStringList> needed{
        {"compute", "servers"}, {"network", "routers"}, {"image", "images"}, {"volumev3", "volumes"}};
    for (const QStringList& service : needed) {
        list.check(service.last(), [&] {
            m_client.list(m_client.url(service.first(), region, service.last()), service.last());
            return "can be listed in " + region;
        });
    }
    list.check("external network", [&] {
        const QJsonArray networks = externalNetworks(region);
        if (networks.isEmpty()) {
            throw Error("The project has no external network in " + region + '.',
                        "The head needs a floating IP.", "Ask the site for one.");
        }
        return networks.size() == 1 ? networks[0]["name"].toString() : "there are several to choose from";
    });
    const auto credential = [this] {
        requireCanMakeCredential();
        return "the head's credential can be made";
    };
    list.check("elastic nodes", credential, Severity::Info);
    return list.findings;
}

QList<Limit> OpenStackAdapter::limits(const QString& region, const QStringList& /*wanted*/)
{
    const QJsonValue compute = m_client.find(m_client.url("compute", region, "limits"))["limits"]["absolute"];
    const QJsonValue storage =
        m_client.find(m_client.url("volumev3", region, "limits"))["limits"]["absolute"];
    const QJsonValue network =
        m_client.find(m_client.url("network", region, "quotas/" + projectId() + "/details"))["quota"];
    const auto total = [](const char* measure, const QJsonValue& all, const QString& most,
                          const QString& used) {
        return Limit{measure, all["maxTotal" + most].toInteger(-1), all["total" + used + "Used"].toInteger()};
    };
    const auto ofNetwork = [&](const char* measure, const char* key) {
        return Limit{measure, network[key]["limit"].toInteger(-1), network[key]["used"].toInteger()};
    };
    return {total(Limit::instances, compute, "Instances", "Instances"),
            total(Limit::vcpus, compute, "Cores", "Cores"),
            total(Limit::memory, compute, "RAMSize", "RAM"),
            total(Limit::volumeSize, storage, "VolumeGigabytes", "Gigabytes"),
            total("volumes", storage, "Volumes", "Volumes"),
            ofNetwork("floating IPs", "floatingip"),
            ofNetwork("routers", "router"),
            ofNetwork("networks", "network"),
            ofNetwork("subnets", "subnet")};
}

QList<Region> OpenStackAdapter::regions()
{
    QList<Region> all;
    for (const QString& name : m_client.regions()) {
        all << Region{name};
    }
    return all;
}

QList<Flavor> OpenStackAdapter::flavors(const QString& region)
{
    QList<Flavor> all;
    for (const QJsonValue raw : m_client.list(m_client.url("compute", region, "flavors/detail"), "flavors")) {
        all << Flavor{.name = raw["name"].toString(),
                      .id = raw["id"].toString(),
                      .vcpus = raw["vcpus"].toInt(),
                      .memoryMb = raw["ram"].toInteger(),
                      .gpus = gpusOf(raw["extra_specs"]),
                      .diskGb = raw["disk"].toInt()};
    }
    return all;
}

// The module also finds a public image by the name of its system.
QStringList OpenStackAdapter::images(const QString& region)
{
    QStringList names;
    for (const QJsonValue image :
         m_client.list(m_client.url("image", region, "images?status=active"), "images")) {
        names << image["name"].toString();
        if (image["visibility"] == "public") {
            names << systemOf(image["name"].toString());
        }
    }
    return names;
}

QJsonArray OpenStackAdapter::externalNetworks(const QString& region)
{
    return m_client.list(m_client.url("network", region, "networks?router:external=true"), "networks");
}

QMap<QString, QList<Choice>> OpenStackAdapter::choices(const QString& region)
{
    QList<Choice> networks;
    for (const QJsonValue network : externalNetworks(region)) {
        networks << Choice{network["name"].toString(), network["description"].toString()};
    }
    return {{"external_network", networks}};
}

QList<Choice> OpenStackAdapter::list(const QString& kind, const QJsonObject& /*place*/)
{
    const QString region = m_region.isEmpty() ? m_client.regions().value(0) : m_region;
    QList<Choice> found;
    if (kind == "flavor") {
        for (const Flavor& flavor : flavors(region)) {
            found << Choice{flavor.name, flavor.sizeInWords()};
        }
    } else if (kind == "image") {
        for (const QJsonValue image :
             m_client.list(m_client.url("image", region, "images?status=active"), "images")) {
            found << Choice{image["name"].toString()};
        }
    } else if (kind == "subnet") {
        const QString url = m_client.url("network", region, "subnets?ip_version=4&enable_dhcp=true");
        const QJsonArray external = externalNetworks(region);
        for (const QJsonValue subnet : m_client.list(url, "subnets")) {
            const auto isIts = [&](const QJsonValue& network) {
                return network["id"] == subnet["network_id"];
            };
            if (std::none_of(external.begin(), external.end(), isIts)) {
                found << Choice{subnet["id"].toString(),
                                (subnet["name"].toString() + ' ' + subnet["cidr"].toString()).trimmed()};
            }
        }
    } else {
        found = choices(region).value(kind);
    }
    return found;
}

QJsonObject OpenStackAdapter::defaults(const QString& region)
{
    QList<Flavor> fitting = flavors(region);
    // 8 GB are 7,630 MiB.
    fitting.removeIf([](const Flavor& one) { return one.vcpus < 2 || one.memoryMb < 7630 || one.gpus > 0; });
    std::ranges::sort(fitting, {}, [](const Flavor& one) {
        return std::tuple(one.vcpus, one.memoryMb, one.diskGb, one.name);
    });
    const QJsonValue flavor = orNull(fitting.value(0).name);
    QJsonObject usual{
        {"head_flavor", flavor}, {"compute_flavor", flavor}, {"external_network", QJsonValue::Null}};

    const QJsonArray networks = externalNetworks(region);
    for (const QJsonValue network : networks) {
        if (networks.size() == 1 || network["is_default"].toBool()) {
            usual["external_network"] = network["name"];
        }
    }
    if (const QString pem = m_client.certificate(); !pem.isEmpty()) {
        usual["ca_certificate"] = pem;
    }
    return usual;
}

} // namespace hpcdeck::cloud
