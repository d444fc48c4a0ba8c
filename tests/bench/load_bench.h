#pragma once

#include "tests/support/sandbox.h"

namespace hpcdeck {

// What one console on the attached cluster "big" costs its controller, against a plain poll of Slurm at the
// same pace.
void benchLoad(const Sandbox& box);

} // namespace hpcdeck
