#pragma once

#include "services/slurm/snapshot.h"

namespace hpcdeck {

// A node as `scontrol show node` of Slurm 22.05 prints it. Each of `lines` replaces the line that starts with the same key, or is added.
QByteArray nodeText(const QByteArray& name, const QByteArrayList& lines = {});
// That many nodes: most idle or busy, a few drained or down, a tenth with GPUs.
QByteArray manyNodesText(int count);
// One line of squeue's answer to jobFormat("|~").
QByteArray jobText(const QByteArray& id, const QByteArray& state, const QByteArray& reason, const QByteArray& name = "job",
                   const QByteArray& nodes = {});
SharedSnapshot snapshotOf(const QByteArray& nodes, const QByteArray& jobs = {}, const QByteArray& partitions = {});

} // namespace hpcdeck
