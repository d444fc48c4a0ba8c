#pragma once

#include "tests/support/sandbox.h"

namespace hpcdeck {

// What one console on the attached cluster "big" costs its controller, against the release that
// HPCDECK_BENCH_RELEASE names by its program.
void benchLoad(const Sandbox& box);

} // namespace hpcdeck
