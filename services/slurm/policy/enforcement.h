#pragma once

#include "services/slurm/policy/keys.h"
#include "services/slurm/policy/policy.h"

namespace hpcdeck::slurm {

// The lines that slurm.conf lacks for that key to have any effect, such as "AccountingStorageEnforce=limits".
QStringList optionsLackingFor(const PolicyKey& key, const Policy& policy);
// Those that it lacks for any key. A new cluster has them all.
QStringList optionsLacking(const Policy& policy);
// Whether a job starts only if its budget will last. Otherwise Slurm ends it when the budget is used up.
bool keepsJobsWithinBudget(const Policy& policy);

} // namespace hpcdeck::slurm
