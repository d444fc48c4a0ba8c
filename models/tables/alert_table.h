#pragma once

#include "models/tables/table.h"
#include "services/store/store.h"

namespace hpcdeck::tables {

// The alerts that the watch has raised, newest first.
SharedTable alertsTable(const store::Store& store);

} // namespace hpcdeck::tables
