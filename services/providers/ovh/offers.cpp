#include "services/core/text.h"
#include "services/providers/ovh/api.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace hpcdeck::providers {

QList<Region> OvhApi::regions()
{
    QList<Region> all;
    for (const QJsonValue name : m_client.list(project() + "/region")) {
        const QJsonValue region = m_client.get(project() + "/region/" + name.toString());
        const QJsonArray services = region["services"].toArray();
        const auto isCompute = [](const QJsonValue& service) { return service["name"] == "instance"; };
        if (std::any_of(services.begin(), services.end(), isCompute)) {
            const QStringList place{region["datacenterLocation"].toString(),
                                    region["countryCode"].toString().toUpper()};
            all << Region{name.toString(), place.filter(QRegularExpression(".")).join(", ")};
        }
    }
    std::sort(all.begin(), all.end(),
              [](const Region& a, const Region& b) { return compareNaturally(a.name, b.name) < 0; });
    return all;
}

void OvhApi::requireRegion(const QString& region)
{
    if (m_client.list(project() + "/region").contains(region)) {
        return;
    }
    QStringList names;
    for (const Region& known : regions()) {
        names << known.name;
    }
    throw Error::input("The project has no region \"" + region.left(40) + "\".", {},
                       didYouMean(region, names) + "It has: " + names.join(", ") + '.', "region");
}

QList<QJsonObject> OvhApi::rawFlavors(const QString& region)
{
    if (!m_flavors.contains(region)) {
        requireRegion(region);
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

QJsonObject OvhApi::rawFlavor(const QJsonObject& inputs, const QString& input)
{
    const QString region = inputs["region"].toString();
    const QString name = inputs[input].toString();
    QStringList names;
    for (const QJsonObject& flavor : rawFlavors(region)) {
        if (flavor["name"] == name) {
            return flavor;
        }
        names << flavor["name"].toString();
    }
    throw Error::input(region + " has no flavor \"" + name.left(40) + "\".", {},
                       didYouMean(name, names) + "`hpcdeck cloud flavors` lists them.", input);
}

// OVH's provider documents it in GiB and OVH's command line in MiB. No flavor has 256 GiB, or under 256 MiB,
// for each vCPU.
qint64 OvhApi::memoryMbOf(const QJsonObject& flavor)
{
    const qint64 memory = flavor["ram"].toInteger();
    return memory < 256 * flavor["vcpus"].toInteger() ? memory * 1024 : memory;
}

QJsonObject OvhApi::plan(const QString& code)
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
    return m_plans.value(code);
}

std::optional<Price> OvhApi::priceOfPlan(const QString& code)
{
    const QJsonValue price = plan(code).value("pricings")[0]["price"];
    if (!price.isDouble()) {
        return std::nullopt;
    }
    return Price{price.toDouble() / 1e8, m_currency};
}

QList<Flavor> OvhApi::flavors(const QString& region)
{
    const QList<QJsonObject> offered = rawFlavors(region);
    bool hasCatalog = true;
    try {
        plan({});
    } catch (const Error& error) {
        m_progress.throwIfCancelled();
        m_progress.warn("Prices and GPUs are not known. " + error.sentence());
        hasCatalog = false;
    }

    QList<Flavor> all;
    for (const QJsonObject& raw : offered) {
        Flavor flavor{raw["name"].toString(), raw["vcpus"].toInt(), memoryMbOf(raw)};
        flavor.available = raw["available"].toBool() ? raw["quota"].toInt() : 0;
        const QString code = raw["planCodes"]["hourly"].toString();
        if (hasCatalog && !plan(code).isEmpty()) {
            flavor.gpus = plan(code).value("blobs")["technical"]["gpu"]["number"].toInt();
            flavor.price = priceOfPlan(code);
        }
        all << flavor;
    }
    std::sort(all.begin(), all.end(),
              [](const Flavor& a, const Flavor& b) { return compareNaturally(a.name, b.name) < 0; });
    return all;
}

QStringList OvhApi::images(const QString& region)
{
    requireRegion(region);
    QStringList names;
    for (const QJsonValue image : m_client.list(project() + "/image?region=" + region)) {
        if (image["type"] == "linux") {
            names << image["name"].toString();
        }
    }
    names.removeDuplicates();
    names.sort();
    return names;
}

Price OvhApi::requirePriceOfPlan(const QString& code)
{
    const std::optional<Price> price = priceOfPlan(code);
    if (!price) {
        throw Error("OVH's catalog has no price for " + code + '.', {}, "Look it up on OVH's price list.");
    }
    return *price;
}

Price OvhApi::priceWhileStopped(const QJsonObject& inputs)
{
    Price total = requirePriceOfPlan("gateway." + inputs["gateway_model"].toString() + ".hour.consumption");
    total.perHour += requirePriceOfPlan("floatingip.floatingip.hour.consumption").perHour;
    return total;
}

Price OvhApi::priceOf(const QJsonObject& inputs)
{
    const auto hourOfFlavor = [&](const QString& input) {
        return requirePriceOfPlan(rawFlavor(inputs, input).value("planCodes")["hourly"].toString()).perHour;
    };
    Price total = priceWhileStopped(inputs);
    total.perHour += hourOfFlavor("head_flavor");
    total.perHour += hourOfFlavor("compute_flavor") * inputs["compute_node_count"].toVariant().toInt();
    return total;
}

QJsonObject OvhApi::freeValuesFor(const QJsonObject& inputs)
{
    QSet<int> held;
    for (const QJsonValue network : m_client.list(project() + "/network/private")) {
        held << network["vlanId"].toInt();
    }
    int vlan = inputs["vlan_id"].toInt();
    if (!held.contains(vlan)) {
        return {};
    }
    while (held.contains(vlan)) {
        ++vlan;
    }
    return {{"vlan_id", vlan}};
}

} // namespace hpcdeck::providers
