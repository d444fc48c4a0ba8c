#pragma once

#include "services/store/services.h"

namespace hpcdeck::workflows {

// Runs plain `tofu` in a cluster's folder, with its Vault login, account and passphrase. Returns the exit
// code.
int runTofu(const QString& name, const QStringList& arguments, Services& with, Progress& progress);

} // namespace hpcdeck::workflows
