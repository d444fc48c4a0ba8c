#pragma once

#include "models/fleet/summary.h"

namespace hpcdeck::tables {

// What the store alone knows.
SharedTable clustersTable(const QList<fleet::Summary>& clusters);
// With the live figures.
SharedTable fleetTable(const QList<fleet::Summary>& clusters);

} // namespace hpcdeck::tables
