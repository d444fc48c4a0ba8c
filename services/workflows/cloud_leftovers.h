#pragma once

#include "services/providers/cloud_api.h"
#include "services/store/services.h"

namespace hpcdeck::workflows {

// What carries a deployment's id in the cloud, and is in no state of this home.
struct Leftover {
    providers::CloudResource resource;
    QString deploymentId;
    QString cluster; // Empty where no cluster here has that id.
};

// It leaves out a cluster that is busy, with a warning.
QList<Leftover> findCloudLeftovers(providers::CloudApi& api, Services& services, Progress& progress);
// Asks for consent first.
void deleteCloudLeftovers(const QList<Leftover>& leftovers, providers::CloudApi& api, Services& services,
                          Progress& progress);

} // namespace hpcdeck::workflows
