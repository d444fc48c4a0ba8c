#pragma once

#include "services/core/secret.h"

#include <QString>

// The real Vault server that hpcdeck runs where the operator has none: file storage, loopback only, started on demand.
namespace hpcdeck::embeddedVault {

struct Access {
    QString address;
    Secret token;
};

// Starts, initialises and unseals it, as far as that is still to do.
Access open();
// False where it was not running.
bool stop();
// Empty while it is not running.
QString address();

// `vault` or `bao`; empty where neither is installed.
QString program();
// Holds the unseal key and token where there was no keychain to put them in.
QString keyFile();

} // namespace hpcdeck::embeddedVault
