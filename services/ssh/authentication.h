#pragma once

#include "services/ssh/keyring.h"
#include "services/ssh/link.h"

namespace hpcdeck::ssh {

// Logs in by whatever the server and the endpoint both allow, asking for passphrases, passwords and codes.
// A password or code that is refused ends the attempt: it is never sent twice.
void authenticate(const Link& link, Keyring& keyring, Progress& progress);

// Asks for a passphrase, password or code, and throws where there is no answer.
Secret askForLogin(const Endpoint& endpoint, const QString& title, const QString& detail, Progress& progress);
Error refusedLogin(const Endpoint& endpoint, const QString& why);

} // namespace hpcdeck::ssh
