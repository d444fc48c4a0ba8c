#pragma once

#include "models/tables/table.h"
#include "services/monitor/cost.h"
#include "services/workflows/cloud_leftovers.h"

namespace hpcdeck::tables {

SharedTable regionsTable(const QList<providers::Region>& regions);
SharedTable flavorsTable(const QList<providers::Flavor>& flavors);
SharedTable imagesTable(const QStringList& images);
SharedTable leftoversTable(const QList<workflows::Leftover>& leftovers);
SharedTable costsTable(const QList<monitor::Cost>& costs);

} // namespace hpcdeck::tables
