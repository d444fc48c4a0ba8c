#pragma once

#include "models/tables/table.h"
#include "services/store/cluster.h"

namespace hpcdeck::tables {

SharedTable peopleTable(const Cluster& cluster);

} // namespace hpcdeck::tables
