#pragma once

#include "services/cloud/project.h"
#include "services/slurm/queries/head.h"
#include "services/store/services.h"

namespace hpcdeck::monitor {

struct Cost {
    QString cluster;
    std::optional<cloud::Price> price;
    QString note;                     // Why it is not known, or what it leaves out.
    bool failed = false;              // It could have been known, and the cloud could not be asked.
    std::optional<double> perHourMax; // With every node on.
    std::optional<double> budget;
    std::optional<slurm::queries::PowerSaving> month; // Only the head of elastic nodes counts it.
};

// An estimate from list prices, for what the cluster's inputs ask for. The record keeps it. The head of
// elastic nodes says which are on, and what was spent.
Cost costOf(const Cluster& cluster, Services& services, Progress& progress);
// From the record, without asking the cloud. Empty where that has none. Elastic nodes count as off.
std::optional<cloud::Price> lastKnownPrice(const Cluster& cluster);
// One sum for each currency.
QList<cloud::Price> totalsOf(const QList<cloud::Price>& prices);

} // namespace hpcdeck::monitor
