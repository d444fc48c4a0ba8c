#include "services/workflows/services.h"

#include "services/core/paths.h"
#include "services/core/record.h"

namespace hpcdeck {

Services::Services() : Services(Database(paths::data() + "/hpcdeck.db")) {}

Services::Services(const Database& database) : store(database), journal(database), history(database) {}

VaultSettings Services::currentVault() const
{
    VaultSettings stored;
    fromJson(store.setting("vault"), stored);
    return withVaultEnvironment(stored);
}

Vault& Services::vault()
{
    return open(currentVault());
}

Vault& Services::vault(const Cluster& cluster)
{
    // How to log in to a Vault may change after a cluster was made with it.
    VaultSettings current = currentVault();
    if (current.address != cluster.vault.address) {
        return open(cluster.vault);
    }
    current.nameSpace = cluster.vault.nameSpace;
    for (const auto file : {&VaultSettings::caCertificate, &VaultSettings::clientCertificate, &VaultSettings::clientKey}) {
        current.*file = (current.*file).isEmpty() ? cluster.vault.*file : current.*file;
    }
    return open(current);
}

Vault& Services::open(const VaultSettings& settings)
{
    const std::scoped_lock lock(m_mutex);
    const auto known = std::find_if(m_vaults.begin(), m_vaults.end(), [&](const Vault& vault) { return vault.settings() == settings; });
    return known != m_vaults.end() ? *known : m_vaults.emplace_back(settings);
}

} // namespace hpcdeck
