#include "services/cloud/aws/adapter.h"

#include <QJsonDocument>

namespace hpcdeck::cloud {
namespace {

// A product has one term on demand, and that has one price, each under a key of its own.
std::optional<Price> priceOfProduct(const QJsonValue& product)
{
    const auto only = [](const QJsonValue& all) { return all[all.toObject().keys().value(0)]; };
    const QJsonValue price = only(only(product["terms"]["OnDemand"])["priceDimensions"]);
    const double amount = price["pricePerUnit"]["USD"].toString().toDouble();
    if (amount <= 0) {
        return std::nullopt;
    }
    return Price{price["unit"] == "GB-Mo" ? amount / Price::hoursPerMonth : amount, "USD"};
}

} // namespace

AwsClient::Arguments AwsAdapter::filter(const QString& name, const QString& value)
{
    return {{"Filter.1.Name", name}, {"Filter.1.Value.1", value}};
}

QJsonArray AwsAdapter::describe(const QString& region, const QString& what, const QString& key,
                                const Arguments& arguments)
{
    return m_client.list("ec2", region, "Describe" + what, key, arguments);
}

QList<Region> AwsAdapter::regions()
{
    QList<Region> all;
    for (const QJsonValue region : describe(m_client.homeRegion(), "Regions", "regionInfo")) {
        all << Region{region["regionName"].toString(), region["geographySet"][0]["name"].toString()};
    }
    return all;
}

// The volume is found as an NVMe device, which the flavors on Xen do not have.
QList<Flavor> AwsAdapter::flavors(const QString& region)
{
    if (m_flavors.contains(region)) {
        return m_flavors[region];
    }
    QList<Flavor> all;
    for (const QJsonValue raw :
         describe(region, "InstanceTypes", "instanceTypeSet", {{"MaxResults", "100"}})) {
        const QString name = raw["instanceType"].toString();
        int gpus = 0;
        for (const QJsonValue card : raw["gpuInfo"]["gpus"].toArray()) {
            gpus += card["count"].toString().toInt();
        }
        if (raw["hypervisor"] != "xen" && !name.startsWith("mac")) {
            all << Flavor{.name = name,
                          .id = name,
                          .vcpus = raw["vCpuInfo"]["defaultVCpus"].toString().toInt(),
                          .memoryMb = raw["memoryInfo"]["sizeInMiB"].toString().toLongLong(),
                          .gpus = gpus,
                          .vcpuMeasure = measureOf(name, false),
                          .spotMeasure = measureOf(name, true)};
        }
    }
    m_flavors[region] = all;
    return all;
}

QList<QJsonValue> AwsAdapter::products(const QString& region, const QString& service, Arguments terms)
{
    terms["regionCode"] = region;
    QJsonArray filters;
    for (auto it = terms.cbegin(); it != terms.cend(); ++it) {
        filters << QJsonObject{{"Type", "TERM_MATCH"}, {"Field", it.key()}, {"Value", it.value()}};
    }
    QJsonObject request{{"ServiceCode", service}, {"Filters", filters}, {"MaxResults", 100}};
    QList<QJsonValue> all;
    do {
        const QJsonValue page =
            m_client.call("pricing", AwsClient::globalRegion, "AWSPriceListService.GetProducts", request);
        for (const QJsonValue text : page["PriceList"].toArray()) {
            all << QJsonDocument::fromJson(text.toString().toUtf8()).object();
        }
        request["NextToken"] = page["NextToken"].toString();
    } while (request["NextToken"] != "");
    return all;
}

void AwsAdapter::addGpusAndPrices(const QString& region, QList<Flavor>& flavors)
{
    Arguments terms{{"operatingSystem", "Linux"},
                    {"tenancy", "Shared"},
                    {"preInstalledSw", "NA"},
                    {"capacitystatus", "Used"},
                    {"marketoption", "OnDemand"}};
    if (flavors.size() == 1) {
        terms["instanceType"] = flavors.first().name;
    }
    QHash<QString, std::optional<Price>> prices;
    for (const QJsonValue& product : products(region, "AmazonEC2", terms)) {
        prices[product["product"]["attributes"]["instanceType"].toString()] = priceOfProduct(product);
    }
    for (Flavor& flavor : flavors) {
        flavor.price = prices.value(flavor.name);
    }
}

std::optional<Price> AwsAdapter::priceOf(const QString& region, const QString& code)
{
    // An address costs the same in use and idle.
    const QList<QJsonValue> found =
        code == "gp3" ? products(region, "AmazonEC2", {{"productFamily", "Storage"}, {"volumeApiName", code}})
                      : products(region, "AmazonVPC", {{"group", "VPCPublicIPv4Address"}});
    return priceOfProduct(found.value(0));
}

// The module knows where the first three are published.
QStringList AwsAdapter::images(const QString& region)
{
    QStringList names{"Ubuntu 24.04", "Debian 12", "Debian 13"};
    for (const QJsonValue image : describe(region, "Images", "imagesSet", {{"Owner.1", "self"}})) {
        names << image["name"].toString();
    }
    return names;
}

QMap<QString, QList<Choice>> AwsAdapter::choices(const QString& region)
{
    QList<Choice> zones;
    for (const QJsonValue zone : describe(region, "AvailabilityZones", "availabilityZoneInfo",
                                          filter("opt-in-status", "opt-in-not-required"))) {
        zones << Choice{zone["zoneName"].toString(), zone["zoneId"].toString()};
    }
    QSet<QString> withGateway;
    for (const QJsonValue gateway : describe(region, "InternetGateways", "internetGatewaySet")) {
        withGateway << gateway["attachmentSet"][0]["vpcId"].toString();
    }
    QList<Choice> networks;
    for (const QJsonValue vpc : describe(region, "Vpcs", "vpcSet")) {
        if (withGateway.contains(vpc["vpcId"].toString())) {
            networks << Choice{vpc["vpcId"].toString(),
                               (nameIn(vpc) + ' ' + vpc["cidrBlock"].toString()).trimmed()};
        }
    }
    return {{"zone", zones}, {"vpc_id", networks}};
}

} // namespace hpcdeck::cloud
