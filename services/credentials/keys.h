#pragma once

#include "services/credentials/rotate.h"

namespace hpcdeck::credentials {

// Renews the keys that `pending` names, or goes on from the step that it records. The first apply adds the
// new SSH keys and proves them; the second publishes them and removes the old ones, which are then shown to
// be refused. It begins the operation, and leaves it to be finished.
QList<Renewed> renewKeys(deploy::Operation& operation, store::PendingOperation pending);
// Throws where a node that has jobs could not take a new munge key, which would end them. The head looks
// again once it has paused the jobs.
void requireBusyNodesAnswer(const deploy::Operation& operation);

} // namespace hpcdeck::credentials
