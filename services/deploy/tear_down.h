#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// Has the destruction reviewed. Then it destroys the cluster's resources, its Vault entries with all their
// versions, the state's passphrase, its folder and its record, in that order.
// `whileItRuns` is called once that is agreed, before anything goes.
void tearDown(
    Operation& operation, bool keepsHome, const std::function<void()>& whileItRuns = [] {});

} // namespace hpcdeck::deploy
