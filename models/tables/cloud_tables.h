#pragma once

#include "models/tables/table.h"
#include "services/deploy/kept_home.h"
#include "services/monitor/cost.h"
#include "services/workflows/cloud_leftovers.h"

namespace hpcdeck::tables {

SharedTable regionsTable(const QList<cloud::Region>& regions);
SharedTable flavorsTable(const QList<cloud::Flavor>& flavors);
SharedTable imagesTable(const QStringList& images);
SharedTable leftoversTable(const QList<workflows::Leftover>& leftovers);
SharedTable homesTable(const QList<deploy::KeptHome>& homes);
SharedTable costsTable(const QList<monitor::Cost>& costs);

} // namespace hpcdeck::tables
