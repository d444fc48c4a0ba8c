#pragma once

#include "services/cloud/project.h"
#include "services/store/services.h"

namespace hpcdeck::workflows {

// What carries a deployment's id in the cloud, and is in no state of this home.
struct Leftover {
    cloud::Resource resource;
    QString deploymentId;
    QString cluster; // Empty where no cluster here has that id.
};

// It leaves out a cluster that is busy, with a warning.
QList<Leftover> findCloudLeftovers(cloud::Project& api, Services& services, Progress& progress);
// Asks for consent first.
void deleteCloudLeftovers(const QList<Leftover>& leftovers, cloud::Project& api, Services& services,
                          Progress& progress);

} // namespace hpcdeck::workflows
