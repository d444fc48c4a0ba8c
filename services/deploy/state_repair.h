#pragma once

#include "services/deploy/operation.h"

// Making OpenTofu's state say what exists, before anything is planned from it.
namespace hpcdeck::deploy {

// Saves the state that an earlier run could not. Throws, and keeps its file, while that is still refused.
void pushUnsavedState(Operation& operation);
// Tells the state and the inputs where the nodes' files are, once hpcdeck's home has moved.
void followMovedHome(Operation& operation);

} // namespace hpcdeck::deploy
