#pragma once

#include "services/cloud/provider.h"

namespace hpcdeck::cloud {

// The clouds that have accounts for the modules of the catalog, and no hpc module.
const Provider& azure();
const Provider& cloudflare();
const Provider& google();
const Provider& kubernetes();

} // namespace hpcdeck::cloud
