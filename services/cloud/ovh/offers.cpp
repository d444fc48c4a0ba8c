#include "services/cloud/ovh/adapter.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace hpcdeck::cloud {
namespace {

// OVH's provider documents it in GiB and OVH's command line in MiB. No flavor has 256 GiB, or under 256 MiB,
// for each vCPU.
qint64 memoryMbOf(const QJsonObject& flavor)
{
    const qint64 memory = flavor["ram"].toInteger();
    return memory < 256 * flavor["vcpus"].toInteger() ? memory * 1024 : memory;
}

// The plan that bills the disk of a flavor such as b3, by the GB. Empty where the flavor's price has it.
QString diskPlanOf(const QJsonObject& plan)
{
    for (const QJsonValue family : plan["addonFamilies"].toArray()) {
        if (family["name"] == "local-storage") {
            return family["default"].toString(family["addons"][0].toString());
        }
    }
    return {};
}

} // namespace

QJsonValue OvhAdapter::rawRegion(const QString& region)
{
    if (!m_regions.contains(region)) {
        m_regions[region] = m_client.get(project() + "/region/" + region);
    }
    return m_regions[region];
}

QList<Region> OvhAdapter::regions()
{
    QList<Region> all;
    for (const QJsonValue name : m_client.list(project() + "/region")) {
        const QJsonValue region = rawRegion(name.toString());
        const QJsonArray services = region["services"].toArray();
        const auto isCompute = [](const QJsonValue& service) { return service["name"] == "instance"; };
        // A Local Zone has no floating IP.
        if (region["type"] != "localzone" && std::any_of(services.begin(), services.end(), isCompute)) {
            const QStringList place{region["datacenterLocation"].toString(),
                                    region["countryCode"].toString().toUpper()};
            all << Region{name.toString(), place.filter(QRegularExpression(".")).join(", ")};
        }
    }
    return all;
}

QList<QJsonObject> OvhAdapter::rawFlavors(const QString& region)
{
    if (!m_flavors.contains(region)) {
        QList<QJsonObject> forLinux;
        for (const QJsonValue flavor : m_client.list(project() + "/flavor?region=" + region)) {
            if (flavor["osType"] == "linux") {
                forLinux << flavor.toObject();
            }
        }
        m_flavors[region] = forLinux;
    }
    return m_flavors[region];
}

QList<Flavor> OvhAdapter::flavors(const QString& region)
{
    QList<Flavor> all;
    for (const QJsonObject& raw : rawFlavors(region)) {
        all << Flavor{raw["name"].toString(), raw["id"].toString(), raw["vcpus"].toInt(), memoryMbOf(raw),
                      raw["available"].toBool() ? raw["quota"].toInt() : 0};
        all.last().diskGb = raw["disk"].toInt();
    }
    return all;
}

QJsonObject OvhAdapter::plan(const QString& region, const QString& code)
{
    if (m_plans.isEmpty()) {
        // Each subsidiary has its own prices and currency.
        const QString subsidiary = m_client.get("/me")["ovhSubsidiary"].toString();
        const QJsonValue catalog =
            m_client.getPublic("/order/catalog/public/cloud?ovhSubsidiary=" + subsidiary);
        m_currency = catalog["locale"]["currencyCode"].toString();
        for (const QJsonValue addon : catalog["addons"].toArray()) {
            m_plans[addon["planCode"].toString()] = addon.toObject();
        }
    }
    const bool hasThreeZones = rawRegion(region)["type"] == "region-3-az";
    return m_plans.value(hasThreeZones && m_plans.contains(code + ".3AZ") ? code + ".3AZ" : code);
}

std::optional<Price> OvhAdapter::priceOf(const QString& region, const QString& code)
{
    const QJsonValue price = plan(region, code).value("pricings")[0]["price"];
    if (!price.isDouble()) {
        return std::nullopt;
    }
    return Price{price.toDouble() / 1e8, m_currency};
}

void OvhAdapter::addGpusAndPrice(const QString& region, Flavor& flavor)
{
    const QList<QJsonObject> all = rawFlavors(region);
    const auto raw =
        std::ranges::find_if(all, [&](const QJsonObject& one) { return one["id"] == flavor.id; });
    const QString code = raw == all.end() ? QString() : raw->value("planCodes")["hourly"].toString();
    const QJsonObject own = plan(region, code);
    if (own.isEmpty()) {
        return;
    }
    flavor.gpus = own["blobs"]["technical"]["gpu"]["number"].toInt();
    flavor.price = priceOf(region, code);
    if (const std::optional<Price> disk = priceOf(region, diskPlanOf(own)); disk && flavor.price) {
        flavor.price->perHour += disk->perHour * flavor.diskGb;
    }
}

void OvhAdapter::addGpusAndPrices(const QString& region, QList<Flavor>& flavors)
{
    for (Flavor& flavor : flavors) {
        addGpusAndPrice(region, flavor);
    }
}

QStringList OvhAdapter::images(const QString& region)
{
    QStringList names;
    for (const QJsonValue image : m_client.list(project() + "/image?region=" + region)) {
        if (image["type"] == "linux") {
            names << image["name"].toString();
        }
    }
    return names;
}

} // namespace hpcdeck::cloud
