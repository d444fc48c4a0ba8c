#pragma once

#include "services/deploy/operation.h"
#include "services/ssh/connection.h"

namespace hpcdeck::deploy {

// The module's step that gives every node its keys and users. It needs only the head and Vault.

// The compute nodes that missed it, as the head has noted.
struct OutdatedNodes {
    QStringList all;
    QStringList answering; // Those whose SSH port is open now.
    bool hasRemovedNodes = false;

    static OutdatedNodes of(const Cluster& cluster, ssh::Connection& head, Progress& progress);
    static OutdatedNodes of(const Operation& operation);
    // Whether `catchUp` would do anything.
    bool isWorthCatchingUp(const Cluster& cluster) const;
};

// Throws where the cluster's module has no such step.
void requireAccessStep(const Cluster& cluster);
// Throws unless the head answers, the folder is not older than it, and Vault may be written.
void requireVaultAndHead(const Operation& operation);
// What to throw where the admin's login has failed with that error.
Error cannotLogIn(const Cluster& cluster, const Error& error);
// How the advice after a failed apply begins, such as "The head's disk is full. Once it has room".
QString conditionForGoingOn(const Operation& operation);
// The input "users" or "key_versions", as the folder has it now.
QJsonObject accessInput(Operation& operation, const QString& name);
// Lays the values over the inputs, and plans that step and the Vault entries alone. Throws where the plan
// does more. With `again` the step runs even though nothing has changed.
tofu::Plan planAccess(Operation& operation, const QJsonObject& values, bool again = false);
// Applies such a plan, and brings the record up to date.
void applyAccess(Operation& operation, const tofu::Plan& plan);

// Gives the nodes that answer again what they missed. Once none is behind, Vault drops the retired keys. An
// operation that has begun goes on afterwards, and any other is finished. Returns those that are still
// behind.
QStringList catchUp(Operation& operation, OutdatedNodes behind);
// The same, as a part of work that it must not fail.
void catchUpOrWarn(Operation& operation, const OutdatedNodes& behind);
// "n[1-2] did not answer…", for a warning.
QString noteOnOutdatedNodes(const QStringList& nodes, const Cluster& cluster);

} // namespace hpcdeck::deploy
