#pragma once

#include "services/core/progress.h"

namespace hpcdeck::workflows {

// `hpcdeck watch` as a service of this user's systemd.

bool isWatchServiceOn();
// Installs it for this program and this home, starts it, and has it start at each boot.
void turnWatchServiceOn(Progress& progress);
void turnWatchServiceOff(Progress& progress);

} // namespace hpcdeck::workflows
