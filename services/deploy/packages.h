#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// Throws for a package that the plan adds and apt does not know. A local cluster's are fetched here, and any
// other's head is asked, where there is one with that image. `before` is the record from before the plan.
void requireKnownPackages(const Cluster& before, const Operation& operation);

} // namespace hpcdeck::deploy
