#pragma once

#include "services/deploy/operation.h"

// The one pipeline, which brings a deployment to what its folder says from wherever it is. Create, change,
// upgrade and recover all end in it.
namespace hpcdeck::deploy {

// What to record while a cluster is changed. A change may be the cure for a create, change or upgrade that
// failed, and throws for any other unfinished work, which it must not hide.
store::PendingOperation changeOf(const Cluster& cluster, Work work = Work::Change);

// What a review says beside what the plan shows.
struct Review {
    QString title;
    QString note;
    QStringList warnings;
    QString busyNodes; // What becomes of the jobs on nodes that go: wait, requeue or kill. The operator is
                       // asked where it is empty.
    bool planOnly = false; // It only plans, and warns of the losses.
};

// Has the plan reviewed, with what it would lose, and applies it. Returns its changes.
QList<Change> converge(Operation& operation, const store::PendingOperation& what, const Review& review);

} // namespace hpcdeck::deploy
