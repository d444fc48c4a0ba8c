#include "services/workflows/accounts.h"

#include "services/backup/standing.h"
#include "services/cluster/kind.h"
#include "services/providers/accounts.h"

namespace hpcdeck::workflows {

void saveAccount(const QString& provider, const QString& name, vault::SecretValues values, Services& with)
{
    vault::Vault& vault = with.vault();
    const providers::Cloud& cloud = providers::cloudCalled(provider);
    const QString reference = providers::accountReference(provider, name);
    vault::SecretValues before = vault.read(reference).value_or(vault::SecretValues());
    const vault::SecretValues account =
        providers::completeAccount(std::move(values), std::move(before), cloud);
    with.journal.act({.cluster = "", .operation = "account add", .detail = provider + '/' + name},
                     [&] { vault.write(reference, account, providers::settingsIn(account, cloud)); });
    backup::refresh(with);
}

void retireAccount(const QString& provider, const QString& name, Services& with, Progress& progress)
{
    vault::Vault& vault = with.vault();
    const providers::Account account = providers::findAccount(vault, provider, name);
    for (const Cluster& cluster : with.store.clusters()) {
        const bool isOnThatCloud = cluster::kindOf(cluster).clouds(cluster).contains(provider);
        if (isOnThatCloud && cluster.deployment.account == name &&
            cluster.vault.isSameVault(vault.settings())) {
            throw Error::input("The cluster " + cluster.name + " uses the account " + name + '.', {},
                               "Destroy that cluster first.");
        }
    }
    progress.require({.title = "Remove the account " + name + '?',
                      .detail = "All versions of " + account.reference + " are deleted."});
    with.journal.act({.cluster = "", .operation = "account remove", .detail = provider + '/' + name},
                     [&] { vault.purge(account.reference); });
    backup::refresh(with, progress);
}

} // namespace hpcdeck::workflows
