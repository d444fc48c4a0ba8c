#pragma once

#include "services/store/ended_jobs.h"
#include "services/store/history.h"
#include "services/store/journal.h"
#include "services/store/last_seen.h"
#include "services/store/store.h"
#include "services/vault/vault.h"

#include <list>

namespace hpcdeck::store {

// All that a workflow works with. Any thread may use it.
class Services {
public:
    Services();

    // The one that the settings and the environment name now. New clusters go there.
    vault::Vault& vault();
    // The one that the cluster was made with.
    vault::Vault& vault(const Cluster& cluster);

    const Database database;
    Store store;
    Journal journal;
    History history;
    LastSeen lastSeen;
    EndedJobs endedJobs;

private:
    vault::VaultSettings currentVault() const;
    vault::Vault& open(const vault::VaultSettings& settings);

    std::mutex m_mutex;
    std::list<vault::Vault> m_vaults;
};

} // namespace hpcdeck::store

namespace hpcdeck {
using store::Services;
}
