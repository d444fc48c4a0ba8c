#pragma once

#include "services/slurm/query.h"

namespace hpcdeck::slurm::queries {

// Its rows name the queries of which this account gets only its own rows. Slurm gives no sign of that: it is
// worked out from PrivateData, and from whether the account is root, SlurmUser or an operator.
const QueryOf<QString>& privacy();

} // namespace hpcdeck::slurm::queries
