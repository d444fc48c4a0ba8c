#pragma once

#include "services/providers/provider.h"

namespace hpcdeck::providers {

// OVHcloud's Public Cloud.
const Provider& ovh();

} // namespace hpcdeck::providers
