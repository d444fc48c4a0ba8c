#pragma once

#include <QJsonObject>
#include <QStringList>

namespace hpcdeck::store {

// The head, or a group of nodes that are alike.
struct NodeGroup {
    QString name; // The head's is its host name.
    QString flavor;
    QString image;
    QStringList packages;
    double pricePerHour = 0; // Of one node, where the operator has given it.
    QStringList nodes;
    int elastic = 0; // So many of the last nodes run only while jobs need them.
    int diskGb = 0;  // Where the operator has given it.
    bool isSpot = false;

    QStringList elasticNodes() const { return nodes.mid(nodes.size() - elastic); }
    void fields(auto& field)
    {
        field("name", name);
        field("flavor", flavor);
        field("image", image);
        field("packages", packages);
        field("price_per_hour", pricePerHour);
        field("nodes", nodes);
        field("elastic", elastic);
        field("disk_gb", diskGb);
        field("spot", isSpot);
    }
};

// What a cluster is made of, in no cloud's words. A plan's manifest tells it.
struct ClusterSpec {
    QString region;
    NodeGroup head;
    QList<NodeGroup> groups;
    int homeSizeGb = 0; // 0 where /home is on the head's disk.
    double budget = 0;  // For a month; 0 where it has none.

    // As far as it is needed before a plan: for the quota and the price. `inputs` has the module's defaults
    // too.
    static ClusterSpec ofInputs(const QJsonObject& inputs);

    QStringList computeNodes() const;
    QStringList elasticNodes() const;
    bool isElastic() const;
    bool isElastic(const QString& node) const;
    // The head first.
    QStringList allNodes() const { return QStringList(head.name) + computeNodes(); }
    bool hasComputeNode(const QString& name) const;
    bool hasVolume() const { return homeSizeGb > 0; }

    void fields(auto& field)
    {
        field("region", region);
        field("head", head);
        field("groups", groups);
        field("home_size_gb", homeSizeGb);
        field("budget", budget);
    }
};

// Of a cluster that is older than groups, or of a module that has none.
ClusterSpec specWithOneGroup(const QString& head, const QStringList& computeNodes);

} // namespace hpcdeck::store
