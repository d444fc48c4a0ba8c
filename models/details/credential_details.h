#pragma once

#include "models/tables/table.h"
#include "services/cluster/credential.h"
#include "services/vault/vault.h"

namespace hpcdeck::details {

// What every console says of a cluster's credentials.

// "Admin's key".
QString labelOf(const cluster::Credential& credential);
// "Version 2, made 3 d ago; renewal due in 27 d", with a tone that tells whether it is overdue.
tables::Cell standingOf(const cluster::Credential& credential, const Cluster& cluster);
// One of the cluster's Vault entries in a line: the version and age of what it holds, and its key names.
QString glanceAt(const vault::VaultEntry& entry, const Cluster& cluster);
// It changes with any renewal, and with any change of users.
QString stampOfCredentials(const Cluster& cluster);

} // namespace hpcdeck::details
