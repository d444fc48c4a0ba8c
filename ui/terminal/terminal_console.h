#pragma once

#include "services/store/services.h"

namespace hpcdeck::terminal {

// Runs the console on our terminal until the operator leaves, and returns the exit code. Work that is under
// way is never cut short.
int runTerminalConsole(Services& services, const QString& cluster, const QString& notice);

} // namespace hpcdeck::terminal
