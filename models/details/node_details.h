#pragma once

#include "models/details/section.h"
#include "models/tables/table.h"
#include "services/slurm/snapshot.h"
#include "services/store/history.h"

namespace hpcdeck::details {

// How the node map arranges and colours nodes.
enum class Grouping { Name, Partition };
enum class Measure { State, Cpu, Memory, Gpu };

struct NodeGroup {
    QString title;
    std::vector<int> nodes; // Indexes into the snapshot's.
};

// By partition, a node is in each of its own. By name, it is in the one group whose names start alike.
QList<NodeGroup> groupNodes(const slurm::Snapshot& snapshot, Grouping grouping);
// The share that is allocated; empty where the node has none of it, or it is not known.
std::optional<double> useOf(const slurm::Node& node, Measure measure);

tables::Tone toneOf(slurm::Condition condition);
// A few lines for a hover.
QString glanceAt(const slurm::Node& node);

// Its reason, jobs, changes of state, and every field that Slurm gives.
QList<DetailSection> detailsOf(const slurm::Node& node, const slurm::Snapshot& snapshot,
                               const QList<store::NodeChange>& changes);

} // namespace hpcdeck::details
