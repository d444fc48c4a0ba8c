#pragma once

#include "services/ssh/connection.h"
#include "services/store/services.h"

namespace hpcdeck::credentials {

// Whether the head takes a user's password. The head notes each login for the audit, and this one is not
// theirs, so the admin puts the note back as it was. These throw where the head cannot be asked.

using AdminsShell = std::function<Output(const QByteArray& script)>;

bool logsInUnnoted(const ssh::Endpoint& login, const Cluster& cluster, const AdminsShell& asAdmin,
                   Progress& progress);
bool logsInUnnoted(const ssh::Endpoint& login, const Cluster& cluster, Services& services,
                   Progress& progress);

} // namespace hpcdeck::credentials
