#pragma once

#include "tests/support/sandbox.h"

namespace hpcdeck {

// The terminal console on the attached cluster "big", in a real pseudo-terminal, against `less` on the same
// rows.
void benchTerminal(const Sandbox& box);

} // namespace hpcdeck
