#pragma once

#include "services/jobs/reader.h"
#include "services/store/cluster_facts.h"

namespace hpcdeck::report {

// What the store has of the cluster, with what its Slurm and its head say of the time from `from` on. Where
// they cannot be asked, that is added to `failure`.
store::ClusterFacts readFacts(qint64 from, const jobs::Reader& reader, std::optional<Error>& failure);

// Before a cluster stops or goes: stores its facts and all its jobs. It only warns where it cannot.
void keepForReports(const Cluster& cluster, Services& services, Progress& progress);

// The sizes and the outages in what `sacctmgr show event` has printed.
void addEvents(store::ClusterFacts& facts, const QString& text);

} // namespace hpcdeck::report
