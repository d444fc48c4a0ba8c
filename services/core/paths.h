#pragma once

#include <QString>

// Where hpcdeck keeps things. HPCDECK_HOME replaces the XDG data and state folders, but not the cache.
namespace hpcdeck::paths {

struct User {
    QString name;
    QString home;
};
// As the system's user database has them, whatever the environment says.
User user();

// With "~" at its start replaced by the home folder, as a shell would.
QString expanded(const QString& typed);

// What must be kept: the store, deployments, the embedded Vault. Private to the user, and made on first use.
QString data();
// What belongs to running things: locks, logs, local nodes' disks. Private, and made on first use.
QString state();
// What can be made again: tools, providers, the node image.
QString cache();

} // namespace hpcdeck::paths
