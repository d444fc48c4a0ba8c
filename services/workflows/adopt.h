#pragma once

#include "services/workflows/services.h"

namespace hpcdeck {

// Takes over a folder that plain `tofu` or a colleague deployed. It stays where it is, with its module, backend and state.
// Without an account, the cloud's credentials come from the environment, as before.
void adopt(const QString& name, const QString& folder, const QString& account, Services& with, Progress& progress);

// Runs plain `tofu` in a cluster's folder, with its Vault login, account and passphrase. Returns the exit code.
int runTofu(const QString& name, const QStringList& arguments, Services& with, Progress& progress);

} // namespace hpcdeck
