#pragma once

#include "models/tables/table.h"
#include "services/slurm/snapshot.h"

// A snapshot's rows, in its own order.
namespace hpcdeck {

SharedTable nodesTable(const SharedSnapshot& snapshot);
SharedTable partitionsTable(const SharedSnapshot& snapshot);
SharedTable jobsTable(const SharedSnapshot& snapshot);
SharedTable reservationsTable(const SharedSnapshot& snapshot);

Tone toneOf(Condition condition);

} // namespace hpcdeck
