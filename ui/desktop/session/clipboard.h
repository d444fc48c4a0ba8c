#pragma once

#include "services/core/secret.h"

#include <chrono>

namespace hpcdeck::desktop {

// Puts a secret on the clipboard, marked so that clipboard managers keep no copy. It is taken off again after
// `life`, or when we quit, unless something else has been copied by then.
void copySecret(Secret secret, std::chrono::milliseconds life);

// For the command line, which has no clipboard of its own: holds what comes on standard input there. Returns
// the exit code.
int holdInputOnClipboard();

} // namespace hpcdeck::desktop
