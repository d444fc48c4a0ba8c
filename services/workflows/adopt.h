#pragma once

#include "services/store/services.h"

namespace hpcdeck::workflows {

// Takes over a folder that plain `tofu` or a colleague deployed. It stays where it is, with its module,
// backend and state. Without an account, the cloud's credentials come from the environment, as before.
void adopt(const QString& name, const QString& folder, const QString& account, Services& services,
           Progress& progress);

} // namespace hpcdeck::workflows
