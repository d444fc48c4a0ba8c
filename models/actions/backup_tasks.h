#pragma once

#include "models/fleet/fleet.h"

namespace hpcdeck::actions {

tasks::Task* backUp(fleet::Fleet& fleet);
// The program then restarts, on the home that was restored.
tasks::Task* restore(fleet::Fleet& fleet);

} // namespace hpcdeck::actions
