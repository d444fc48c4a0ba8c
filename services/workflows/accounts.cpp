#include "services/workflows/accounts.h"

#include "services/core/files.h"
#include "services/core/text.h"
#include "services/store/store.h"

#include <QRegularExpression>

namespace hpcdeck {
namespace {

constexpr auto accountsFolder = "secret/hpcdeck/accounts/";

QString accountReference(const QString& provider, const QString& name)
{
    requireSoundName(name, "account");
    return accountsFolder + provider + '/' + name;
}

Account accountOf(const VaultEntry& entry)
{
    return {entry.path.section('/', -2, -2), entry.path.section('/', -1), entry.path, entry.updated, entry.facts};
}

QStringList lacking(const SecretValues& values, QStringList names)
{
    names.removeIf([&](const QString& name) { return values.contains(name); });
    return names;
}

// The login that the values hold the most of.
QStringList nearestLogin(const SecretValues& values, const Cloud& cloud)
{
    const auto score = [&](const QStringList& login) {
        const qsizetype lacked = lacking(values, login).size();
        return std::pair(lacked == 0, login.size() - lacked);
    };
    return *std::max_element(cloud.logins.begin(), cloud.logins.end(),
                             [&](const QStringList& a, const QStringList& b) { return score(a) < score(b); });
}

void requireCompleteAccount(const SecretValues& values, const Cloud& cloud)
{
    if (cloud.name == "ovh" && lacking(values, cloud.logins[0]) != cloud.logins[0] && lacking(values, cloud.logins[1]) != cloud.logins[1]) {
        throw Error::input("The account has both an application key and an OAuth client.", "OVH's provider takes one or the other.",
                           "Give one of them.");
    }
    if (const QStringList missing = lackedBy(values, cloud); !missing.isEmpty()) {
        throw Error::input("The account is not complete.", "It lacks " + missing.join(", ") + '.',
                           "Add that to the file or the form. What is no secret can also be given as --set NAME=VALUE.", missing.first());
    }
}

} // namespace

QStringList lackedBy(const SecretValues& values, const Cloud& cloud)
{
    return lacking(values, cloud.needs + nearestLogin(values, cloud));
}

QList<Account> listAccounts(Vault& vault)
{
    QList<Account> accounts;
    for (const VaultEntry& entry : vault.withMetadata(vault.listAll(accountsFolder))) {
        if (!entry.isFolder() && !entry.deleted) {
            accounts << accountOf(entry);
        }
    }
    return accounts;
}

Account findAccount(Vault& vault, const QString& provider, const QString& name)
{
    const std::optional<VaultEntry> entry = name.isEmpty() ? std::nullopt : vault.metadata(accountReference(provider, name));
    if (!entry || entry->deleted) {
        throw Error::input(name.isEmpty() ? "A cluster on " + provider + " needs an account."
                                          : "There is no " + provider + " account \"" + name + "\" in " + vault.settings().title() + '.',
                           {}, "`hpcdeck account list` shows them, and `hpcdeck account add NAME --provider " + provider + "` makes one.",
                           "account");
    }
    return accountOf(*entry);
}

void saveAccount(const QString& provider, const QString& name, SecretValues values, Services& with)
{
    Vault& vault = with.vault();
    const Cloud& cloud = cloudCalled(provider);
    const QString reference = accountReference(provider, name);
    std::erase_if(values, [](const auto& pair) { return pair.second.isEmpty(); });
    SecretValues before = vault.read(reference).value_or(SecretValues());
    // A whole new login takes the place of the old one, of whatever kind.
    if (lacking(values, nearestLogin(values, cloud)).isEmpty()) {
        for (const QStringList& login : cloud.logins) {
            std::erase_if(before, [&](const auto& pair) { return login.contains(pair.first); });
        }
    }
    values.merge(before);
    requireCompleteAccount(values, cloud);

    QJsonObject settings;
    for (const AccountField& field : cloud.fields) {
        if (!field.secret && values.contains(field.variable)) {
            settings[field.variable] = QString::fromUtf8(values[field.variable].reveal());
        }
    }
    with.journal.act({.cluster = "", .operation = "account add", .detail = provider + '/' + name},
                     [&] { vault.write(reference, values, settings); });
}

void retireAccount(const QString& provider, const QString& name, Services& with, Progress& progress)
{
    Vault& vault = with.vault();
    const Account account = findAccount(vault, provider, name);
    for (const Cluster& cluster : with.store.clusters()) {
        if (cluster.clouds().contains(provider) && cluster.deployment.account == name && cluster.vault.isSameVault(vault.settings())) {
            throw Error::input("The cluster " + cluster.name + " uses the account " + name + '.', {}, "Destroy that cluster first.");
        }
    }
    progress.require({.title = "Remove the account " + name + '?', .detail = "All versions of " + account.reference + " are deleted."});
    with.journal.act({.cluster = "", .operation = "account remove", .detail = provider + '/' + name},
                     [&] { vault.purge(account.reference); });
}

void exportAccounts(Vault& vault, const QStringList& clouds, const QString& name, QProcessEnvironment& environment)
{
    static const QRegularExpression ofSomeCloud("^((OVH|OS|ARM|GOOGLE|KUBE|CLOUDFLARE)_|KUBECONFIG$)");
    for (const QString& variable : environment.keys().filter(ofSomeCloud)) {
        environment.remove(variable);
    }
    for (const QString& cloud : clouds) {
        SecretValues values = vault.read(findAccount(vault, cloud, name).reference).value_or(SecretValues());
        for (const AccountField& field : cloudCalled(cloud).fields) {
            if (values.contains(field.variable)) {
                environment.insert(field.variable == "OVH_PROJECT_ID" ? "OVH_CLOUD_PROJECT_SERVICE" : field.variable,
                                   QString::fromUtf8(values[field.variable].reveal()));
            }
        }
    }
    // Or the kubectl provider lays the operator's own kubeconfig under the account.
    if (environment.contains("KUBE_HOST")) {
        environment.insert("KUBE_LOAD_CONFIG_FILE", "false");
    }
}

} // namespace hpcdeck
