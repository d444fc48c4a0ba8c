#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// Has the destruction reviewed. Then it destroys the cluster's resources, its Vault entries with all their
// versions, the state's passphrase, its folder and its record, in that order.
void tearDown(Operation& operation, bool keepsHome);

} // namespace hpcdeck::deploy
