#pragma once

#include <QString>

#include <optional>

namespace hpcdeck::slurm {

// A cloud's refusal to start a node. ParallelCluster and Cluster Toolkit write it into the node's reason.
struct CloudRefusal {
    QString cause;  // Goes on from "The cloud": "has no capacity".
    QString code;   // The cloud's own word for it, where there is one.
    QString advice; // For the operator.

    // "The cloud has no capacity for gpu-2 (InsufficientInstanceCapacity)."
    QString sentenceAbout(const QString& nodes) const;
};

std::optional<CloudRefusal> cloudRefusalIn(const QString& reason);
// Why the head of an hpc cluster keeps a node from jobs, such as "the budget is spent". Empty for any other
// reason.
QString powerHoldIn(const QString& reason);

} // namespace hpcdeck::slurm
