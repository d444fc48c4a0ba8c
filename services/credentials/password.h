#pragma once

#include "services/credentials/rotate.h"
#include "services/ssh/endpoint.h"

namespace hpcdeck::credentials {

// Gives the consumer a new password, and proves it by real logins. It begins the operation with `mark`, and
// leaves it to be finished.
Renewed renewPassword(deploy::Operation& operation, const store::PendingOperation& pending, bool isAgreed);
// Throws unless that login works, and does not with the password from before.
void provePassword(const deploy::Operation& operation, const ssh::Endpoint& fresh, Secret before);
// Throws unless the plan replaces the password, and touches nothing but that, the SSH step and the Vault
// entries.
void requireOnlyCredentialChanges(const tofu::Plan& plan, const store::Deployment& deployment);
// The marker after the later of these two.
QString nextMarker(const QString& stored, const QString& published);

} // namespace hpcdeck::credentials
