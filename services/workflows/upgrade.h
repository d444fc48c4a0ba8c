#pragma once

#include "services/store/services.h"

namespace hpcdeck::workflows {

struct UpgradeRequest {
    QString name;
    bool planOnly = false;
    bool limitJobs = false; // Also turns on the settings that running jobs could not outlive.
    bool accounting = false;
    bool movesHome = false; // From the head's disk to a volume.
};

// Moves a deployment to the module of this release, through a reviewed plan. Returns the plan's changes.
QList<Change> upgrade(const UpgradeRequest& request, Services& services, Progress& progress);

} // namespace hpcdeck::workflows
