#pragma once

#include "services/workflows/operation.h"

namespace hpcdeck {

// Destroys the cluster's resources, then its Vault entries with all their versions, then the state's passphrase and the record.
void destroy(const QString& name, Services& with, Progress& progress);
// The same, within an operation that is already under way.
void tearDown(Operation& operation);

} // namespace hpcdeck
