#pragma once

#include "services/credentials/rotate.h"

// Renewing the secrets that a catalog entry names, such as a storage account's keys or a registry's login.
namespace hpcdeck::credentials {

// Whether these are renewed here, and not by `rotate`. None are, where the cluster has nothing else to renew.
bool areSecretsOfEntry(const QStringList& what, const Cluster& cluster);
// With none in `what`, it asks which. "all" stands for each that the cluster has.
QList<Renewed> renewSecrets(const QString& name, const QStringList& what, Services& services,
                            Progress& progress);
// Completes the one that was interrupted, within an operation that is under way.
void completeRenewalOfSecrets(deploy::Operation& operation);

} // namespace hpcdeck::credentials
