#pragma once

#include "services/credentials/rotate.h"

namespace hpcdeck::credentials {

// Renews the keys that `mark` names, or goes on from the step that it records. The first apply adds the new
// SSH keys and proves them; the second publishes them and removes the old ones, which are then shown to be
// refused. It begins the operation, and leaves it to be finished.
QList<Renewed> renewKeys(deploy::Operation& operation, store::Unfinished mark);

} // namespace hpcdeck::credentials
