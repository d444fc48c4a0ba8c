#include "services/store/cluster_spec.h"

#include <QVariant>

namespace hpcdeck::store {

ClusterSpec ClusterSpec::ofInputs(const QJsonObject& inputs)
{
    const QString prefix = inputs["name_prefix"].toString() + '-';
    const QString image = inputs["image"].toString();
    ClusterSpec spec{.region = inputs["region"].toString(),
                     .head = {prefix + "head", inputs["head_flavor"].toString(), image},
                     .homeSizeGb = inputs["home_size_gb"].toVariant().toInt(),
                     .budget = inputs["monthly_budget"].toVariant().toDouble()};
    const auto addGroup = [&](const QString& name, const QJsonValue& given) {
        NodeGroup group{.name = name,
                        .flavor = given["flavor"].toString(inputs["compute_flavor"].toString()),
                        .image = given["image"].toString(image),
                        .pricePerHour = given["price_per_hour"].toVariant().toDouble(),
                        .diskGb = given["disk_gb"].toVariant().toInt(),
                        .isSpot = given["spot"].toVariant().toBool()};
        for (int number = 1; number <= given["count"].toVariant().toInt(); ++number) {
            group.nodes << prefix + name + '-' + QString::number(number);
        }
        if (const QVariant alwaysOn = given["always_on"].toVariant(); !alwaysOn.isNull()) {
            group.elastic = std::max(static_cast<int>(group.nodes.size()) - alwaysOn.toInt(), 0);
        }
        spec.groups << group;
    };
    addGroup("compute", QJsonObject{{"count", inputs["compute_node_count"]},
                                    {"always_on", inputs["compute_always_on"]}});
    const QJsonObject others = inputs["node_groups"].toObject();
    for (const QString& name : others.keys()) {
        addGroup(name, others[name]);
    }
    return spec;
}

QStringList ClusterSpec::computeNodes() const
{
    QStringList nodes;
    for (const NodeGroup& group : groups) {
        nodes << group.nodes;
    }
    return nodes;
}

QStringList ClusterSpec::elasticNodes() const
{
    QStringList nodes;
    for (const NodeGroup& group : groups) {
        nodes << group.elasticNodes();
    }
    return nodes;
}

bool ClusterSpec::isElastic() const
{
    return std::ranges::any_of(groups, [](const NodeGroup& group) { return group.elastic > 0; });
}

bool ClusterSpec::isElastic(const QString& node) const
{
    return std::ranges::any_of(groups, [&](const NodeGroup& group) {
        return group.nodes.indexOf(node, group.nodes.size() - group.elastic) >= 0;
    });
}

bool ClusterSpec::hasComputeNode(const QString& name) const
{
    return std::ranges::any_of(groups, [&](const NodeGroup& group) { return group.nodes.contains(name); });
}

ClusterSpec specWithOneGroup(const QString& head, const QStringList& computeNodes)
{
    return {.head = {.name = head}, .groups = {{.name = "compute", .nodes = computeNodes}}};
}

} // namespace hpcdeck::store
