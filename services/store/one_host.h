#pragma once

#include <QString>

namespace hpcdeck::store {

// The embedded Vault and local nodes belong to one host, and a network file system's locks may not reach
// another. So a home on such a file system is refused on any host but the one that last used it.

bool isOnNetwork(const QString& folder);
// Notes the host in the folder. Throws where another has used it, and one of the two has it over a network.
void requireOneHost(const QString& folder, const QString& host, bool isOverNetwork);

} // namespace hpcdeck::store
