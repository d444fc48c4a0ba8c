#pragma once

#include "services/deploy/kept_home.h"
#include "services/workflows/create.h"

namespace hpcdeck::workflows {

// The request for a cluster that takes up a kept home. What it leaves open is as in the cluster that had that
// home.
CreateRequest requestOnHome(CreateRequest request, const deploy::KeptHome& home, Services& services);
// Asks for its name first.
void deleteHome(const deploy::KeptHome& home, Services& services, Progress& progress);

} // namespace hpcdeck::workflows
