#pragma once

#include "services/core/finding.h"
#include "services/deploy/operation.h"

// A restored home or a colleague's folder may be older than the cluster, and applying it would undo what was
// done since. So each apply raises a number in the folder and on the head, and the head keeps a copy of the
// inputs, and of the state where that is local and encrypted.
namespace hpcdeck::deploy {

// Whether the head has a later revision. A head that cannot be asked is left to the work that needs it.
bool isOlderThanHead(const Operation& operation);
void requireNotOlderThanHead(const Operation& operation);
// Whether the head has answered, and has no later one.
bool isKnownToBeCurrent(const Operation& operation);
// Throws where the head should answer and does not, as nothing else can tell. A Vault that lacks the admin's
// key is let pass, since a plan writes that again.
void requireHeadAnswers(const Operation& operation);
Finding olderThanHeadFinding(const Cluster& cluster);

// Before an apply. Throws where someone else has raised it meanwhile.
void raiseRevision(const Operation& operation);
// After one.
void copyStateToHead(const Operation& operation);

// After a review, gives the folder the inputs and the state that the head has.
void takeFromHead(Operation& operation);

} // namespace hpcdeck::deploy
