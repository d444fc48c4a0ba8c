#pragma once

#include <QString>

// Where hpcdeck keeps things. HPCDECK_HOME replaces the XDG data and state folders, but not the cache.
namespace hpcdeck::paths {

// What must be kept: the store, deployments, the embedded Vault. Private to the user, and made on first use.
QString data();
// What belongs to running things: locks, logs, local nodes' disks. Private, and made on first use.
QString state();
// What can be made again: tools, providers, the node image.
QString cache();

} // namespace hpcdeck::paths
