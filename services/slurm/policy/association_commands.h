#pragma once

#include "services/slurm/policy/edits.h"

namespace hpcdeck::slurm {

// In an order in which each can succeed, and as few as sacctmgr allows. A user whose default account goes
// gets another of theirs as the default.
QList<QStringList> associationCommands(const Edits& edits, const Policy& policy);
// By user, for those who need one.
QMap<QString, QString> newDefaultAccounts(const Edits& edits, const Policy& policy);

// Puts the users in those accounts, which are added where Slurm lacks them. Each is ACCOUNT/USER.
Edits editsToEnrol(const QStringList& associations, const Policy& policy);

} // namespace hpcdeck::slurm
