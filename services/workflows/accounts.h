#pragma once

#include "services/store/services.h"

namespace hpcdeck::workflows {

// Lays `values` over what the account holds, if it exists. Throws unless the result is complete.
void saveAccount(const QString& provider, const QString& name, vault::SecretValues values,
                 Services& services);
// Asks first. Refused while a cluster uses the account, as that could then never be destroyed.
void retireAccount(const QString& provider, const QString& name, Services& services, Progress& progress);

} // namespace hpcdeck::workflows
