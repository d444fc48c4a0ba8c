#pragma once

#include "services/credentials/rotate.h"

namespace hpcdeck::credentials {

// Raises the credentials_version of a module that is not to the hpc contract, and applies that. What it
// renews is its own affair, so a plan that does more than expected is shown, and there is a proof only where
// its entry gives one.
Renewed renewByMarker(deploy::Operation& operation, const RotateRequest& request);

} // namespace hpcdeck::credentials
