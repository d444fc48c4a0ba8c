#include "models/tables/cluster_tables.h"

#include "models/details/cluster_details.h"
#include "models/tables/record_tables.h"
#include "services/core/text.h"
#include "services/deploy/cloud_order.h"
#include "services/monitor/cost.h"

namespace hpcdeck::tables {
namespace {

using fleet::Summary;

Cell passwordCell(const Summary& row)
{
    const Cluster& cluster = row.cluster;
    if (!cluster.renewed.isValid()) {
        return Cell::none();
    }
    const qint64 age = cluster.renewed.secsTo(QDateTime::currentDateTimeUtc());
    Cell cell{duration(std::max<qint64>(age, 0)) + " old", age};
    if (cluster.isRenewalDue()) {
        cell.text += ", overdue";
        cell.tone = Tone::Warning;
    } else if (cluster.renewalDue().isValid()) {
        cell.text += ", due " + cluster.renewalDue().toLocalTime().toString("yyyy-MM-dd");
    }
    return cell;
}

Cell nodeCountCell(const Summary& row)
{
    return row.usage ? Cell::number(row.nodes) : Cell::none();
}

Cell cpusCell(const Summary& row)
{
    return row.usage ? Cell::share(row.usage->cpusAllocated, row.usage->cpus) : Cell::none();
}

Cell gpusCell(const Summary& row)
{
    return row.usage ? Cell::share(row.usage->gpusAllocated, row.usage->gpus) : Cell::none();
}

Cell queueCell(const Summary& row)
{
    if (!row.usage) {
        return Cell::none();
    }
    return {grouped(row.usage->running) + " running, " + grouped(row.usage->pending) + " pending",
            row.usage->pending};
}

Cell costCell(const Summary& row)
{
    const std::optional<cloud::Price> price = monitor::lastKnownPrice(row.cluster);
    const QString from = row.cluster.deployment.spec.isElastic() ? "from " : "";
    return price ? Cell{from + deploy::moneyText(price->perMonth(), price->currency), price->perMonth()}
                 : Cell::none();
}

Cell lastHealthCell(const Summary& row)
{
    if (!row.lastHealth) {
        return Cell::none();
    }
    const store::Health& health = *row.lastHealth;
    const QString verdict = health.problems == 0 ? "healthy" : counted(health.problems, "problem");
    const QString cause = health.message.isEmpty() ? QString() : ": " + health.message;
    return Cell::state(verdict + ", " + relativeTime(health.time) + cause, toneOf(health.worst));
}

QJsonObject withLastHealth(const Summary& row)
{
    const store::Health health = row.lastHealth.value_or(store::Health());
    const qint64 age = health.time.secsTo(QDateTime::currentDateTimeUtc());
    QJsonObject json = row.json();
    json["health"] = row.lastHealth ? QJsonValue(nameOf(health.worst)) : QJsonValue();
    json["checked"] = orNull(health.time);
    json["health_age_seconds"] = row.lastHealth ? QJsonValue(age) : QJsonValue();
    json["health_message"] = orNull(health.message);
    return json;
}

QList<Link> clusterLinks(const Summary& row)
{
    const QString& name = row.cluster.name;
    QList<Link> links{{.title = "Open", .cluster = name, .view = "overview", .column = "Cluster"}};
    if (row.usage) {
        links << Link{.title = "Show its nodes", .cluster = name, .view = "nodes", .column = "Nodes"}
              << Link{.title = "Show its jobs", .cluster = name, .view = "jobs", .column = "Jobs"};
    }
    if (row.usage && row.usage->gpus > 0) {
        links << details::gpuUsersOf(name);
        links.last().column = "GPUs";
    }
    if (row.isRenewalDue()) {
        links << Link{
            .title = "Renew the password…", .cluster = name, .action = "renew", .column = "Password"};
    }
    return links;
}

RowTable<Summary>::Shape clusterShape()
{
    const auto states = [](const Summary& row) { return QStringList{nameOf(row.status), row.health().text}; };
    return {
        .key = [](const Summary& row) { return row.cluster.name; },
        .columns =
            {
                {"Cluster", [](const Summary& row) { return Cell{row.cluster.name}; }},
                {"Provider", [](const Summary& row) { return Cell{row.cluster.provider}; }},
            },
        .json = &Summary::json,
        .facets =
            {
                {"state", states},
                {"provider", [](const Summary& row) { return QStringList(row.cluster.provider); }},
            },
    };
}

} // namespace

SharedTable clustersTable(const QList<Summary>& clusters)
{
    auto shape = clusterShape();
    shape.columns.append(
        {{"Status", &Summary::statusCell}, {"Password", passwordCell}, {"Health", lastHealthCell}});
    shape.json = withLastHealth;
    return makeTable(clusters, shape);
}

SharedTable fleetTable(const QList<Summary>& clusters)
{
    auto shape = clusterShape();
    shape.columns.append({
        {"Health", &Summary::health},
        {"Nodes", nodeCountCell},
        {"CPUs", cpusCell},
        {"GPUs", gpusCell},
        {"Jobs", queueCell},
        {"Password", passwordCell},
    });
    shape.links = clusterLinks;
    if (!fleet::costOf(clusters).isEmpty()) {
        shape.columns.append({"Per month", costCell});
    }
    return makeTable(clusters, shape);
}

} // namespace hpcdeck::tables
