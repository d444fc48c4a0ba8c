#include "models/tables/cloud_tables.h"

#include "models/tables/columns.h"
#include "services/deploy/cloud_order.h"

namespace hpcdeck::tables {
namespace {

using cloud::Price;

Cell moneyCell(const std::optional<Price>& price, int hours)
{
    if (!price) {
        return Cell::none();
    }
    return {deploy::moneyText(price->perHour * hours, price->currency), price->perHour};
}

// To the catalog's own precision, which leaves out the noise of adding.
QJsonValue moneyJson(const std::optional<Price>& price, int hours)
{
    return price ? QJsonValue(std::round(price->perHour * hours * 1e8) / 1e8) : QJsonValue();
}

QJsonValue currencyJson(const std::optional<Price>& price)
{
    return orNull(price.value_or(Price()).currency);
}

} // namespace

SharedTable regionsTable(const QList<cloud::Region>& regions)
{
    using Row = cloud::Region;
    return makeTable(regions, shapeOf<Row>({textField("name", "Region", &Row::name),
                                            textField("location", "Location", &Row::location)}));
}

SharedTable flavorsTable(const QList<cloud::Flavor>& flavors)
{
    using Row = cloud::Flavor;
    const auto json = [](const Row& row) {
        return QJsonObject{{"name", row.name},
                           {"vcpus", row.vcpus},
                           {"memory_mb", row.memoryMb},
                           {"gpus", orNull(row.gpus)},
                           {"available", orNull(row.available)},
                           {"price_per_hour", moneyJson(row.price, 1)},
                           {"currency", currencyJson(row.price)}};
    };
    const QList<RowTable<Row>::Column> columns{
        {"Flavor", [](const Row& row) { return Cell{row.name}; }},
        {"vCPUs", [](const Row& row) { return Cell::number(row.vcpus); }},
        {"Memory",
         [](const Row& row) {
             return Cell{megabytes(row.memoryMb), row.memoryMb};
         }},
        {"GPUs", [](const Row& row) { return Cell::number(row.gpus); }},
        {"Quota left", [](const Row& row) { return Cell::number(row.available); }},
        {"Per hour", [](const Row& row) { return moneyCell(row.price, 1); }},
    };
    return makeTable(flavors, {[](const Row& row) { return row.name; }, columns, json});
}

SharedTable imagesTable(const QStringList& images)
{
    const auto cell = [](const QString& name) { return Cell{name}; };
    const auto json = [](const QString& name) { return QJsonValue(name); };
    return makeTable(images, shapeOf<QString>({{"name", "Image", cell, json}}));
}

SharedTable leftoversTable(const QList<workflows::Leftover>& leftovers)
{
    using Row = workflows::Leftover;
    const auto json = [](const Row& row) {
        return QJsonObject{{"type", row.resource.type},
                           {"name", row.resource.name},
                           {"id", row.resource.id},
                           {"deployment_id", row.deploymentId},
                           {"cluster", orNull(row.cluster)}};
    };
    const QList<RowTable<Row>::Column> columns{
        {"Type", [](const Row& row) { return Cell{row.resource.type}; }},
        {"Name", [](const Row& row) { return Cell{row.resource.name}; }},
        {"Cluster", [](const Row& row) { return Cell{row.cluster.isEmpty() ? "none here" : row.cluster}; }},
        {"Id", [](const Row& row) { return Cell{row.resource.id}; }},
    };
    return makeTable(leftovers, {[](const Row& row) { return row.resource.id; }, columns, json});
}

SharedTable homesTable(const QList<deploy::KeptHome>& homes)
{
    using Row = deploy::KeptHome;
    const auto json = [](const Row& row) {
        return QJsonObject{{"name", row.name},
                           {"id", row.id},
                           {"provider", row.provider},
                           {"account", orNull(row.account)},
                           {"region", orNull(row.volume.region)},
                           {"size_gb", row.volume.sizeGb},
                           {"per_month", moneyJson(row.price, Price::hoursPerMonth)},
                           {"currency", currencyJson(row.price)}};
    };
    const QList<RowTable<Row>::Column> columns{
        {"Home of", [](const Row& row) { return Cell{row.name}; }},
        {"Provider", [](const Row& row) { return Cell{row.provider}; }},
        {"Size in GB", [](const Row& row) { return Cell::number(row.volume.sizeGb); }},
        {"Per month", [](const Row& row) { return moneyCell(row.price, Price::hoursPerMonth); }},
        {"Id", [](const Row& row) { return Cell{row.id}; }},
    };
    return makeTable(homes, {[](const Row& row) { return row.id; }, columns, json});
}

SharedTable costsTable(const QList<monitor::Cost>& costs)
{
    using Row = monitor::Cost;
    using Month = slurm::queries::PowerSaving;
    const auto ofMonth = [](const Row& row, auto Month::*amount) {
        return row.month ? std::optional<double>((*row.month).*amount) : std::nullopt;
    };
    const auto inCurrency = [](const Row& row, std::optional<double> amount) {
        return amount && row.price ? std::optional(Price{*amount, row.price->currency}) : std::nullopt;
    };
    const auto json = [=](const Row& row) {
        const auto money = [&](std::optional<double> amount) {
            return moneyJson(inCurrency(row, amount), 1);
        };
        return QJsonObject{{"name", row.cluster},
                           {"per_hour", moneyJson(row.price, 1)},
                           {"per_month", moneyJson(row.price, Price::hoursPerMonth)},
                           {"per_hour_max", money(row.perHourMax)},
                           {"spent_this_month", money(ofMonth(row, &Month::spent))},
                           {"saved_this_month", money(ofMonth(row, &Month::saved))},
                           {"forecast", money(ofMonth(row, &Month::forecast))},
                           {"node_hours", orNull(ofMonth(row, &Month::nodeHours))},
                           {"budget", money(row.budget)},
                           {"currency", currencyJson(row.price)},
                           {"note", orNull(row.note)}};
    };
    QList<RowTable<Row>::Column> columns{
        {"Cluster", [](const Row& row) { return Cell{row.cluster}; }},
        {"Per hour", [](const Row& row) { return moneyCell(row.price, 1); }},
        {"Per month", [](const Row& row) { return moneyCell(row.price, Price::hoursPerMonth); }},
    };
    const auto addAmount = [&](const char* title,
                               const std::function<std::optional<double>(const Row&)>& amountOf) {
        if (std::ranges::any_of(costs, [&](const Row& row) { return amountOf(row).has_value(); })) {
            columns << RowTable<Row>::Column{
                title, [=](const Row& row) { return moneyCell(inCurrency(row, amountOf(row)), 1); }};
        }
    };
    addAmount("Most per hour", [](const Row& row) { return row.month ? row.perHourMax : std::nullopt; });
    addAmount("Spent", [=](const Row& row) { return ofMonth(row, &Month::spent); });
    addAmount("Forecast", [=](const Row& row) { return ofMonth(row, &Month::forecast); });
    addAmount("Budget", [](const Row& row) { return row.budget; });
    addAmount("Saved", [=](const Row& row) { return ofMonth(row, &Month::saved); });
    columns << RowTable<Row>::Column{"Note", [](const Row& row) { return Cell{row.note}; }};
    return makeTable(costs, {[](const Row& row) { return row.cluster; }, columns, json});
}

} // namespace hpcdeck::tables
