#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::credentials {

struct RotateRequest {
    QString name;
    bool revoke = false; // Also remove the consumer's SSH keys, and end their logins.
    bool agreed = false; // The operator has said yes already. No review is needed: a renewal refuses any plan
                         // but its own.
};

// Gives the consumer a new password, and proves by real logins that it works and the old one does not.
// Returns the Vault entry's new version.
int rotate(const RotateRequest& request, Services& with, Progress& progress);
// The same, within an operation that is already under way.
int renewPassword(deploy::Operation& operation, const RotateRequest& request);

// Throws unless the plan replaces the password, and touches nothing but that, the SSH step and the Vault
// entries.
void requireOnlyCredentialChanges(const tofu::Plan& plan, const store::Deployment& deployment);
// The marker after the later of these two.
QString nextMarker(const QString& stored, const QString& published);

} // namespace hpcdeck::credentials
