#pragma once

#include "services/providers/provider.h"

namespace hpcdeck::providers {

// The clouds that have accounts for the modules of the catalog, and no hpc module.
const Provider& azure();
const Provider& cloudflare();
const Provider& google();
const Provider& kubernetes();
const Provider& openstack();

} // namespace hpcdeck::providers
