#pragma once

#include "services/providers/provider.h"

namespace hpcdeck::providers {

// This machine. Each node is a set of unprivileged namespaces.
const Provider& local();

} // namespace hpcdeck::providers
