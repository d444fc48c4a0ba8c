#pragma once

#include "models/tables/table.h"
#include "services/slurm/snapshot.h"

namespace hpcdeck {

// A node as `scontrol show node` of Slurm 22.05 prints it. Each of `lines` replaces the line that starts with
// the same key, or is added.
QByteArray nodeText(const QByteArray& name, const QByteArrayList& lines = {});
// That many nodes: most idle or busy, a few drained or down, a tenth with GPUs.
QByteArray manyNodesText(int count);
// One line of squeue's answer to the query for jobs, with "|~" for its separator.
QByteArray jobText(const QByteArray& id, const QByteArray& state, const QByteArray& reason,
                   const QByteArray& name = "job", const QByteArray& nodes = {},
                   const QByteArray& resources = "cpu=2,mem=500M,node=1,billing=2");
slurm::SharedSnapshot snapshotOf(const QByteArray& nodes, const QByteArray& jobs = {},
                                 const QByteArray& partitions = {});
// What the runner makes of these texts, as the answers to their queries.
slurm::SharedSnapshot snapshotOf(const QList<std::pair<const slurm::Query*, QByteArray>>& answers);
// By its name in the registry.
tables::SharedTable tableCalled(const QString& name, const slurm::SharedSnapshot& snapshot);

} // namespace hpcdeck
