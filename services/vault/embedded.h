#pragma once

#include "services/core/error.h"
#include "services/core/secret.h"

#include <QString>

// The real Vault server that hpcdeck runs where the operator has none: file storage, loopback only, started
// on demand.
namespace hpcdeck::vault::embedded {

struct Access {
    QString address;
    Secret token;
};

// Starts, initialises and unseals it, as far as that is still to do. Where the storage or the keys of an
// earlier one are missing, it throws and replaces nothing.
Access open();
// False where it was not running.
bool stop();
// Empty while it is not running.
QString address();
// What to tell the operator where a request to it got no reply.
Error notAnswering(const Error& cause);

// For a backup: the unseal key and the token. Empty where this home has no embedded Vault.
Secret keys();
// Makes these the keys of a storage that has been restored.
void adoptKeys(const Secret& keys);
// `vault` or `bao`; empty where neither is installed.
QString program();
// Holds the unseal key and token where there was no keychain to put them in.
QString keyFile();

} // namespace hpcdeck::vault::embedded
