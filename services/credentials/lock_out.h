#pragma once

#include "services/store/services.h"

namespace hpcdeck::credentials {

// Whether the consumer can get in after a renewal that stopped halfway, as a sentence. The head takes the new
// password before Vault does, so it finds out by logging in. `before` is the password from before the
// renewal.
QString consumersStanding(const Cluster& cluster, const Secret& before, Services& services);

} // namespace hpcdeck::credentials
