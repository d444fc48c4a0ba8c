#pragma once

#include "services/core/secret.h"

#include <QStringList>

#include <memory>

namespace hpcdeck::ssh {

// How the system's ssh reaches a destination, with its jump hosts.
struct OpenSshCall {
    QString host; // Empty where it is not to be used.
    QStringList options;
    QString liveMaster; // The socket of a ControlMaster that runs already.
    QString neededFor;  // What libssh cannot do here, as far as the configuration tells.
};

// One SSH server, and everything about logging in to it.
struct Endpoint {
    QString host;
    int port = 22;
    QString user;
    bool isThisMachine = false; // No SSH is used, and none of the rest.

    // From ssh_config.
    QStringList identityFiles;
    QStringList certificateFiles;
    QStringList knownHostsFiles;
    QStringList methods{"publickey", "keyboard-interactive", "password"};
    QString agent;
    QString hostKeyAlias;
    QString proxyCommand;
    bool identitiesOnly = false;
    bool allowsGssapi = false;
    int connectSeconds = 15;
    int keepAliveSeconds = 0;
    OpenSshCall openSsh; // Of a route's destination only.

    // From Vault. With either, nothing else is tried and nobody is asked.
    std::shared_ptr<const Secret> privateKey;
    std::shared_ptr<const Secret> password;
    // The only host key to accept: its type and base64, or a SHA256: fingerprint.
    QString pinnedKey;
    QString otherPinnedKey; // While that is being renewed. Only libssh takes it.

    // As known_hosts names it.
    QString knownAs() const;
    QString title() const
    {
        return user + '@' + host + (port == 22 ? QString() : ':' + QString::number(port));
    }
};

// The jump hosts in order, then the destination.
using Route = QList<Endpoint>;

struct Destination {
    QString host;
    QString user;
    int port = 0;
    QString identityFile;
    QString configFile;

    // Reads [ssh://][USER@]HOST[:PORT].
    static Destination parse(const QString& text);
};

// Resolves a destination as `ssh` would, by asking it.
Route resolveRoute(const Destination& destination);

} // namespace hpcdeck::ssh
