#pragma once

#include "services/cloud/project.h"
#include "services/store/services.h"

namespace hpcdeck::monitor {

struct Cost {
    QString cluster;
    std::optional<cloud::Price> price;
    QString note;        // Why it is not known, or what it leaves out.
    bool failed = false; // It could have been known, and the cloud could not be asked.
};

// An estimate from list prices, for what the cluster's inputs ask for. The record keeps it.
Cost costOf(const Cluster& cluster, Services& services, Progress& progress);
// From the record, without asking the cloud. Empty where that has none.
std::optional<cloud::Price> lastKnownPrice(const Cluster& cluster);
// One sum for each currency.
QList<cloud::Price> totalsOf(const QList<cloud::Price>& prices);

} // namespace hpcdeck::monitor
