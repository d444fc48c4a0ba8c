#include "services/store/services.h"

#include "services/core/paths.h"
#include "services/core/record.h"
#include "services/store/one_host.h"

namespace hpcdeck::store {

Services::Services()
    : database(paths::data() + "/hpcdeck.db"), store(database), journal(database), history(database),
      lastSeen(database), endedJobs(database)
{
    requireOneHost(paths::state(), QSysInfo::machineHostName(),
                   isOnNetwork(paths::state()) || isOnNetwork(paths::data()));
}

vault::VaultSettings Services::currentVault() const
{
    vault::VaultSettings stored;
    fromJson(store.setting("vault"), stored);
    return vault::withVaultEnvironment(stored);
}

vault::Vault& Services::vault()
{
    return open(currentVault());
}

vault::Vault& Services::vault(const Cluster& cluster)
{
    // How to log in to a Vault may change after a cluster was made with it.
    vault::VaultSettings current = currentVault();
    if (current.address != cluster.vault.address) {
        return open(cluster.vault);
    }
    current.nameSpace = cluster.vault.nameSpace;
    for (const auto file : {&vault::VaultSettings::caCertificate, &vault::VaultSettings::clientCertificate,
                            &vault::VaultSettings::clientKey}) {
        if ((current.*file).isEmpty()) {
            current.*file = cluster.vault.*file;
        }
    }
    return open(current);
}

vault::Vault& Services::open(const vault::VaultSettings& settings)
{
    const std::scoped_lock lock(m_mutex);
    const auto known = std::find_if(m_vaults.begin(), m_vaults.end(),
                                    [&](const vault::Vault& vault) { return vault.settings() == settings; });
    return known != m_vaults.end() ? *known : m_vaults.emplace_back(settings);
}

} // namespace hpcdeck::store
