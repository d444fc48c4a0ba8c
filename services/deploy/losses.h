#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// The nodes that a plan replaces or destroys.
struct Losses {
    bool head = false;
    QStringList nodes;
    QStringList data; // A sentence for each resource whose loss a catalog entry warns of.

    // `before` is the plan's prior_state, and `deployment` is from the record as it was then.
    static Losses in(const QList<Change>& changes, const QJsonValue& before,
                     const store::Deployment& deployment);
    // By what its catalog entry says of the addresses.
    static Losses declaredIn(const QList<Change>& changes, const Cluster& cluster);
};

// Those that the plan makes, by what its catalog entry says of the addresses.
QStringList declaredNodesMadeBy(const QList<Change>& changes, const Cluster& cluster);

// What goes with them, as Slurm tells it. `before` is the record from before the plan.
QStringList warningsFor(const Losses& losses, const QString& busyNodes, const Operation& operation,
                        const Cluster& before);
// What opens a review: the nodes that the plan makes and deletes, in a sentence or two.
QString outcomeOf(const Losses& losses, const QList<Change>& changes, const store::Deployment& before,
                  const store::Deployment& after);

} // namespace hpcdeck::deploy
