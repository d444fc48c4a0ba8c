#pragma once

#include "services/catalog/catalog.h"
#include "services/store/history.h"
#include "services/store/journal.h"
#include "services/store/store.h"
#include "services/vault/vault.h"

#include <list>

namespace hpcdeck {

// All that a workflow works with. Any thread may use it.
class Services {
public:
    Services();

    // The one that the settings and the environment name now. New clusters go there.
    Vault& vault();
    // The one that the cluster was made with.
    Vault& vault(const Cluster& cluster);

    Store store;
    Journal journal;
    History history;

private:
    explicit Services(const Database& database);
    VaultSettings currentVault() const;
    Vault& open(const VaultSettings& settings);

    std::mutex m_mutex;
    std::list<Vault> m_vaults;
};

} // namespace hpcdeck
