#pragma once

#include "services/ssh/keyring.h"
#include "services/ssh/link.h"

namespace hpcdeck {

// Logs in by whatever the server and the endpoint both allow, asking for passphrases, passwords and codes.
// A password or code that is refused ends the attempt: it is never sent twice.
void authenticate(const Link& link, Keyring& keyring, Progress& progress);

} // namespace hpcdeck
