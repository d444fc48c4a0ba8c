#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// A warning for a review, such as "2 running jobs would be lost: 7 (ada), 9 (ada).", where `fate` is "would
// be lost". It is about the jobs on those nodes, or on any where none is named, and empty where there is no
// such job.
QStringList warningOfRunningJobs(const Cluster& cluster, const QStringList& nodes, const QString& fate,
                                 const Operation& operation);

// What turning job limits or accounting on or off does to the cluster's users.
QStringList warningsOfNewJobSettings(const Operation& operation);

} // namespace hpcdeck::deploy
