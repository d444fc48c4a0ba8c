#pragma once

#include "services/store/services.h"

namespace hpcdeck::maintenance {

// A log is named by one of these, by a node for that of its slurmd, or in Kubernetes by a component.
constexpr auto controllerLog = ":controller";
constexpr auto setUpLog = ":setup";

QString titleOfLog(const QString& log, const Cluster& cluster);
// Calls `show` with the end of the log whenever that changes, until the progress is cancelled or it fails.
void followLog(const QString& log, const Cluster& cluster, Services& services, Progress& progress,
               const std::function<void(const QString&)>& show);

} // namespace hpcdeck::maintenance
