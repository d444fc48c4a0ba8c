#pragma once

#include "services/store/services.h"

namespace hpcdeck::workflows {

// Destroys the cluster's resources, then its Vault entries with all their versions, then the state's
// passphrase and the record.
void destroy(const QString& name, bool keepsHome, Services& services, Progress& progress);

} // namespace hpcdeck::workflows
