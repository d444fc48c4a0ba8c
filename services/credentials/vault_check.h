#pragma once

#include "services/core/finding.h"
#include "services/store/services.h"

namespace hpcdeck::credentials {

// Compares Vault with the clusters. It reads no value, unless `tryLogins` asks it to log in with each
// password.
QList<Finding> checkVault(bool tryLogins, Services& services, Progress& progress);

} // namespace hpcdeck::credentials
