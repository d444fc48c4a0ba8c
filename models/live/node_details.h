#pragma once

#include "services/slurm/snapshot.h"
#include "services/store/history.h"

namespace hpcdeck {

// How the node map arranges and colours nodes.
enum class Grouping { Name, Partition };
enum class Measure { State, Cpu, Memory, Gpu };

struct NodeGroup {
    QString title;
    std::vector<int> nodes; // Indexes into the snapshot's.
};

// By partition, a node is in each of its own. By name, it is in the one group of its letters.
QList<NodeGroup> groupNodes(const Snapshot& snapshot, Grouping grouping);
// The share that is allocated; empty where the node has none of it, or it is not known.
std::optional<double> useOf(const Node& node, Measure measure);

// A few lines for a hover.
QString glanceAt(const Node& node);

struct DetailSection {
    QString title;
    QList<std::pair<QString, QString>> fields;
};

// Its reason, jobs, changes of state, and every field that Slurm gives.
QList<DetailSection> detailsOf(const Node& node, const Snapshot& snapshot, const QList<NodeChange>& changes);

} // namespace hpcdeck
