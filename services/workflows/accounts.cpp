#include "services/workflows/accounts.h"

#include "services/backup/standing.h"
#include "services/cloud/accounts.h"
#include "services/cluster/kind.h"

namespace hpcdeck::workflows {

void saveAccount(const QString& provider, const QString& name, vault::SecretValues values, Services& services)
{
    vault::Vault& vault = services.vault();
    const cloud::Cloud& cloud = cloud::cloudCalled(provider);
    const QString reference = cloud::accountReference(provider, name);
    vault::SecretValues before = vault.read(reference).value_or(vault::SecretValues());
    const vault::SecretValues account = cloud::completeAccount(std::move(values), std::move(before), cloud);
    services.journal.act({.cluster = "", .operation = "account add", .detail = provider + '/' + name},
                         [&] { vault.write(reference, account, cloud::settingsIn(account, cloud)); });
    backup::refresh(services);
}

void retireAccount(const QString& provider, const QString& name, Services& services, Progress& progress)
{
    vault::Vault& vault = services.vault();
    const cloud::Account account = cloud::findAccount(vault, provider, name);
    for (const Cluster& cluster : services.store.clusters()) {
        const bool isOnThatCloud = cluster::kindOf(cluster).clouds(cluster).contains(provider);
        if (isOnThatCloud && cluster.deployment.account == name &&
            cluster.vault.isSameVault(vault.settings())) {
            throw Error::input("The cluster " + cluster.name + " uses the account " + name + '.', {},
                               "Destroy that cluster first.");
        }
    }
    progress.require({.title = "Remove the account " + name + '?',
                      .detail = "All versions of " + account.reference + " are deleted."});
    services.journal.act({.cluster = "", .operation = "account remove", .detail = provider + '/' + name},
                         [&] { vault.purge(account.reference); });
    backup::refresh(services, progress);
}

} // namespace hpcdeck::workflows
