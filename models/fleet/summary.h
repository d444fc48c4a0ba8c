#pragma once

#include "models/tables/table.h"
#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/slurm/snapshot.h"
#include "services/store/last_seen.h"
#include "services/store/store.h"

namespace hpcdeck::fleet {

// A cluster at a glance. Without a live view it has only its record and status.
struct Summary {
    Cluster cluster;
    cluster::Status status = cluster::Status::Ready;
    QList<Finding> findings;
    std::optional<slurm::Usage> usage;
    qsizetype nodes = 0;
    bool needsAnswer = false;
    std::optional<store::Health> lastHealth; // For `list`, which asks no cluster.
    bool isSeenInKubernetes = false;

    bool can(cluster::Ability ability) const { return cluster::can(cluster, ability); }
    bool isRenewalDue() const { return can(cluster::Ability::Renew) && cluster.isRenewalDue(); }
    // Stopped on purpose, with nothing unfinished.
    bool isResting() const { return status == cluster::Status::Stopped && cluster.deployment.stopped; }
    bool takesActions() const { return cluster.preferences.actions != "off"; }
    qsizetype problems() const;
    // Slurm or Kubernetes has answered, and nothing is wrong.
    bool isHealthy() const;
    tables::Cell statusCell() const;
    // "healthy", "2 problems", "busy"…
    tables::Cell health() const;
    // Sets `lastHealth` from what the last look found, if any, and what the record shows now.
    void takeLastHealth(std::optional<store::Health> seen);
    QJsonObject json() const;
};

// Each stored cluster with its status. Its only findings are those on alerts that were not taken.
QList<Summary> storedSummaries(const store::Store& store);
// "about 113.15 EUR a month", at the list prices that were last seen. Empty where none is known to cost
// anything.
QString costOf(const QList<Summary>& clusters);
// Those of all clusters, the most urgent first.
QList<Finding> problemsOf(const QList<Summary>& clusters);

} // namespace hpcdeck::fleet
