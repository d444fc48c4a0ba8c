#pragma once

#include "services/ssh/endpoint.h"

#include <QMap>

// What OpenSSH makes of its configuration, and whether libssh can follow that.
namespace hpcdeck::ssh {

// By their names in lower case.
using SshOptions = QMap<QString, QStringList>;

// The arguments of `ssh` that come before the host.
QStringList optionsFor(const Destination& destination);
SshOptions askOpenSsh(const Destination& destination);
// Names the first thing that only OpenSSH can do for this host. Empty where there is none.
QString beyondLibrary(const SshOptions& options, const Endpoint& endpoint);

// A ControlMaster's socket, as the value of ControlPath.
QString controlPathOf(QString socket);
bool isLiveMaster(const QString& socket);

} // namespace hpcdeck::ssh
