#pragma once

#include "services/credentials/people.h"

namespace hpcdeck::credentials {

// The Slurm side of the people of a cluster that hpcdeck made. Its head puts each new person in the account
// main.

// The accounts that the requests name, and Slurm lacks. Throws where they name any, and Slurm cannot be
// asked.
QStringList slurmAccountsToAdd(const QList<PersonRequest>& requests, const deploy::Operation& operation);
// Moves those who name an account from main to that. They must have their logins already, or the controller
// would not know their uids.
void putInSlurmAccounts(const QList<PersonRequest>& requests, const deploy::Operation& operation);
// It only warns where it fails: a database that is down must not keep anyone from being locked out.
void takeOutOfSlurmAccounts(const QString& user, const deploy::Operation& operation);

} // namespace hpcdeck::credentials
