#pragma once

#include "services/slurm/snapshot.h"

namespace hpcdeck::slurm::queries {

// Times are read as UTC, which is what the runner asks for.
const QueryOf<Node>& nodes();
const QueryOf<Partition>& partitions();
const QueryOf<Job>& jobs();
const QueryOf<Reservation>& reservations();

// These four, which every refresh asks.
inline Queries essential()
{
    return {&nodes(), &partitions(), &jobs(), &reservations()};
}

} // namespace hpcdeck::slurm::queries
