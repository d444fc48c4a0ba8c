#pragma once

#include "models/actions/start_task.h"
#include "services/credentials/handover.h"

namespace hpcdeck::actions {

// The tasks about who can get into a cluster. Each asks for what it lacks.

// A renewal needs no review of its plan, as it refuses any but its own.
tasks::Task* renew(fleet::Fleet& fleet, const QString& name, Agreement agreement);
tasks::Task* renewAndRevoke(fleet::Fleet& fleet, const QString& name);
// `what` is as for `rotate --what`. It says first what that means to the cluster's users.
tasks::Task* renewCredential(fleet::Fleet& fleet, const QString& name, const QString& what);
tasks::Task* renewDue(fleet::Fleet& fleet);
// To the consumer, where `user` is empty. `deliver` is called on the task's thread.
tasks::Task* handOverSecret(fleet::Fleet& fleet, const QString& name, const QString& user,
                            credentials::HandoverSecret which, const std::function<void(Secret)>& deliver);
tasks::Task* audit(fleet::Fleet& fleet, const QString& name);

} // namespace hpcdeck::actions
