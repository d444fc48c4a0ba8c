#pragma once

#include "services/slurm/snapshot.h"
#include "services/store/database.h"

namespace hpcdeck::store {

// Some of a cluster's CPUs and GPUs, or an amount of money, over a time in seconds since the epoch.
struct Stretch {
    static constexpr qint64 forever = qint64(1) << 40;

    qint64 from = 0;
    qint64 until = forever;
    qint64 cpus = 0;
    qint64 gpus = 0;
    double amount = 0;

    void fields(auto& field)
    {
        field("from", from);
        field("until", until);
        field("cpus", cpus);
        field("gpus", gpus);
        field("amount", amount);
    }
};

// One node, which stands for its group.
struct PricedNode {
    QString prefix; // Of the names of that group's nodes.
    double perHour = 0;
    qint64 cpus = 0;
    qint64 memoryMb = 0;
    qint64 gpus = 0;

    static QString prefixOf(const QString& node) { return node.section('-', 0, -2); }
    static PricedNode of(const slurm::Node& node, double perHour)
    {
        return {prefixOf(node.name), perHour, node.cpus, node.memoryMb.value_or(0), node.gpus.value_or(0)};
    }
    void fields(auto& field)
    {
        field("prefix", prefix);
        field("per_hour", perHour);
        field("cpus", cpus);
        field("memory_mb", memoryMb);
        field("gpus", gpus);
    }
};

// What a report needs of a cluster beside its jobs. It is kept for when the cluster is stopped, or gone.
struct ClusterFacts {
    QString name;
    Stretch life;
    QList<Stretch> sizes;   // The earliest first. None without accounting.
    QList<Stretch> outages; // Of nodes, and of the controller.
    QList<Stretch> stops;

    QString currency;
    double perHour = 0;        // With every node on. 0 where no price is known.
    double perHourOfNodes = 0; // The part of that which follows the cluster's size.
    qint64 pricedCpus = 0;     // The size that this was for.
    double perHourStopped = 0;
    QList<PricedNode> nodes;
    QList<Stretch> spending; // As the head of elastic nodes has counted it, by days.

    // Under which its ended jobs are stored. No cluster can have that of one that is gone as its name.
    QString key() const { return isGone() ? name + '@' + QString::number(life.until) : name; }
    bool isGone() const { return life.until != Stretch::forever; }

    void fields(auto& field)
    {
        field("name", name);
        field("life", life);
        field("sizes", sizes);
        field("outages", outages);
        field("stops", stops);
        field("currency", currency);
        field("per_hour", perHour);
        field("per_hour_of_nodes", perHourOfNodes);
        field("priced_cpus", pricedCpus);
        field("per_hour_stopped", perHourStopped);
        field("nodes", nodes);
        field("spending", spending);
    }
};

class Store;

inline QString settingWithFacts(const QString& cluster)
{
    return "facts of " + cluster;
}
std::optional<ClusterFacts> keptFacts(const Store& store, const QString& cluster);
void keepFacts(const Store& store, const ClusterFacts& facts);
// The earliest first.
QList<ClusterFacts> formerClusters(const Store& store);

} // namespace hpcdeck::store
