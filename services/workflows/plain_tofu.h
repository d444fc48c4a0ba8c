#pragma once

#include "services/store/services.h"

namespace hpcdeck::workflows {

// Runs plain `tofu` in a cluster's folder, with its Vault login, account and passphrase. Returns the exit
// code. What would print a secret is refused unless `maySeeSecrets`.
int runTofu(const QString& name, const QStringList& arguments, bool maySeeSecrets, Services& services,
            Progress& progress);

} // namespace hpcdeck::workflows
