#pragma once

#include "services/ssh/link.h"

namespace hpcdeck::ssh {

// Tries the keys in the endpoint's agent, as `ssh` would: with their certificate files, and under
// IdentitiesOnly only those that an identity file names. Returns libssh's SSH_AUTH_* result.
int logInWithAgent(const Link& link, const Progress& progress);

// The endpoint's certificate files that exist.
QStringList certificateFilesOf(const Endpoint& endpoint);

} // namespace hpcdeck::ssh
