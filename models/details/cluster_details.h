#pragma once

#include "models/fleet/summary.h"
#include "models/fleet/watch.h"

// What every console says of a cluster, in the same words.
namespace hpcdeck::details {

struct Figure {
    QString title;
    QString value;
    QStringList notes;
    std::optional<double> share;
    bool applies = true;
    tables::Link link; // To the rows behind it.
};

// Nodes in service, CPUs, memory, GPUs, /home, jobs and spending, in that order. Not each applies to every
// cluster.
QList<Figure> figuresOf(const slurm::Snapshot& snapshot);
constexpr qsizetype mostTopUsers = 5;
// Those whose running jobs hold the most CPUs.
QList<Figure> topUsersOf(const slurm::Snapshot& snapshot);
// The running jobs that hold GPUs.
tables::Link gpuUsersOf(const QString& cluster);
// "Nothing is wrong", "2 problems".
QString verdictOf(const fleet::Summary& summary);
// What it is made from, its address, and what it costs.
QString placeOf(const Cluster& cluster);
// How old what a table shows is: "updated 12 s ago". Empty where there is nothing.
QString ageOf(const fleet::Watch* watch);
// Why the view is stale or missing; empty where it is neither.
QString stalenessOf(const fleet::Summary& summary, const fleet::Watch* watch);

} // namespace hpcdeck::details
