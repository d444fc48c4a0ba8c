#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// Takes into the state what an interrupted run had begun, where the catalog entry says how to find that. A
// cloud that knows things by their names would refuse to make them again.
void importWhatWasBegun(Operation& operation);

} // namespace hpcdeck::deploy
