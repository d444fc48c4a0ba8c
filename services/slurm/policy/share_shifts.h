#pragma once

#include "services/slurm/policy/edits.h"

namespace hpcdeck::slurm {

// "physics would be entitled to 71% of the cluster, up from 33%.", for each account or user whose part moves.
QStringList describeShareShifts(const Edits& edits, const Policy& policy);

} // namespace hpcdeck::slurm
