#pragma once

#include "services/deploy/operation.h"

// What a catalog entry says must be there before a plan. None of these does anything for an entry that says
// nothing.
namespace hpcdeck::deploy {

void requirePrograms(const Cluster& cluster);
// Puts those programs on the PATH, and lends them the account.
void equipPrograms(const Operation& operation, QProcessEnvironment& environment);
// Proposes a value for each unset input that the module would look up anew at each plan: the one in the
// state, or else the only one that the cloud offers. Unless `isOptional`, it throws where the operator has to
// choose.
void pinInputs(Operation& operation, bool isOptional);
// All of the above, and its rules, checks and lists.
void requireNeeds(Operation& operation);
// Throws where the plan does not fit the project's quota.
void requireQuotaFor(const QJsonObject& plan, const Operation& operation);

} // namespace hpcdeck::deploy
