#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::credentials {

struct RotateRequest {
    QString name;
    bool revoke = false; // Also remove the consumer's SSH keys, and end their logins.
    bool agreed = false; // The operator has said yes already. No review is needed: a renewal refuses any plan
                         // but its own.
    QStringList what{"password"}; // As `cluster::credentialNames` gives them.
};

struct Renewed {
    QString what;
    int version = 0;
    bool isProved = false; // The new one was seen to work, and the old one to be refused.
};

// Renews those credentials. One renewal that was interrupted is completed with them.
QList<Renewed> rotate(const RotateRequest& request, Services& services, Progress& progress);
// Completes the one that was interrupted, within an operation that is under way.
void completeRenewal(deploy::Operation& operation);

// What renewing them means to the cluster's users, a line for each.
QString effectsOf(const QStringList& what, bool revoke);
// "Renewed to version 2. The new password logs in, and the old one does not."
QString outcomeOf(const QList<Renewed>& renewed);

} // namespace hpcdeck::credentials
