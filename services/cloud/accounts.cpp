#include "services/cloud/accounts.h"

#include "services/cloud/provider.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/store/store.h"

#include <QRegularExpression>

namespace hpcdeck::cloud {
namespace {

constexpr auto accountsFolder = "secret/hpcdeck/accounts/";

Account accountOf(const vault::VaultEntry& entry)
{
    return {entry.path.section('/', -2, -2), entry.path.section('/', -1), entry.path, entry.updated,
            entry.facts};
}

QStringList lacking(const vault::SecretValues& values, QStringList names)
{
    names.removeIf([&](const QString& name) { return values.contains(name); });
    return names;
}

// The login that the values hold the most of.
QStringList nearestLogin(const vault::SecretValues& values, const Cloud& cloud)
{
    const auto score = [&](const QStringList& login) {
        const qsizetype lacked = lacking(values, login).size();
        return std::pair(lacked == 0, login.size() - lacked);
    };
    return *std::max_element(cloud.logins.begin(), cloud.logins.end(),
                             [&](const QStringList& a, const QStringList& b) { return score(a) < score(b); });
}

} // namespace

QString Account::project() const
{
    const Cloud* cloud = providerCalled(provider).cloud();
    if (cloud == nullptr) {
        return {};
    }
    for (const QString& field : cloud->projectFields) {
        if (settings.contains(field)) {
            return settings[field].toString();
        }
    }
    return {};
}

QString accountReference(const QString& provider, const QString& name)
{
    store::requireSoundName(name, "account");
    return accountsFolder + provider + '/' + name;
}

QStringList lackedBy(const vault::SecretValues& values, const Cloud& cloud)
{
    return lacking(values, cloud.needs + nearestLogin(values, cloud));
}

QList<Account> listAccounts(vault::Vault& vault)
{
    QList<Account> accounts;
    for (const vault::VaultEntry& entry : vault.withMetadata(vault.listAll(accountsFolder))) {
        if (!entry.isFolder() && !entry.deleted) {
            accounts << accountOf(entry);
        }
    }
    return accounts;
}

Account findAccount(vault::Vault& vault, const QString& provider, const QString& name)
{
    const QString advice = "`hpcdeck account list` shows them, and `hpcdeck account add NAME --provider " +
                           provider + "` makes one.";
    if (name.isEmpty()) {
        throw Error::input("A cluster on " + provider + " needs an account.", {}, advice, "account");
    }
    const std::optional<vault::VaultEntry> entry = vault.metadata(accountReference(provider, name));
    if (!entry || entry->deleted) {
        throw Error::input("There is no " + provider + " account \"" + name + "\" in " +
                               vault.settings().title() + '.',
                           {}, advice, "account");
    }
    return accountOf(*entry);
}

QString providerOfAccount(vault::Vault& vault, const QString& name)
{
    QStringList providers = cloudNames();
    providers.removeIf([&](const QString& provider) {
        const std::optional<vault::VaultEntry> entry = vault.metadata(accountReference(provider, name));
        return !entry || entry->deleted;
    });
    return providers.size() == 1 ? providers.first() : cloudNames().first();
}

vault::SecretValues completeAccount(vault::SecretValues values, vault::SecretValues before,
                                    const Cloud& cloud)
{
    std::erase_if(values, [](const auto& pair) { return pair.second.isEmpty(); });
    // A whole new login takes the place of the old one, of whatever kind.
    if (lacking(values, nearestLogin(values, cloud)).isEmpty()) {
        for (const QStringList& login : cloud.logins + QList<QStringList>{cloud.partsOfLogin}) {
            std::erase_if(before, [&](const auto& pair) { return login.contains(pair.first); });
        }
    }
    values.merge(before);

    providerCalled(cloud.name).checkAccount(values);
    if (const QStringList missing = lackedBy(values, cloud); !missing.isEmpty()) {
        throw Error::input("The account is not complete.", "It lacks " + missing.join(", ") + '.',
                           "Add that to the file or the form. `hpcdeck account add --set NAME=VALUE` takes "
                           "fields that are not secret.",
                           missing.first());
    }
    return values;
}

QJsonObject settingsIn(const vault::SecretValues& values, const Cloud& cloud)
{
    QJsonObject settings;
    for (const AccountField& field : cloud.fields) {
        if (!field.secret && values.contains(field.variable)) {
            settings[field.variable] = QString::fromUtf8(values.at(field.variable).reveal());
        }
    }
    return settings;
}

std::unique_ptr<Project> openAccount(vault::Vault& vault, const QString& provider, const QString& name,
                                     Progress& progress, const QJsonObject& inputs)
{
    const Account account = findAccount(vault, provider, name);
    const Cloud& cloud = cloudCalled(provider);
    vault::SecretValues values = vault.read(account.reference).value_or(vault::SecretValues());
    if (inputs[cloud.projectInput].isString()) {
        values[cloud.projectFields.first()] = Secret(inputs[cloud.projectInput].toString());
    }
    std::unique_ptr<Adapter> adapter =
        providerCalled(provider).openAdapter(std::move(values), inputs["region"].toString(), progress);
    if (!adapter) {
        return nullptr;
    }
    return std::make_unique<Project>(cloud, std::move(adapter), inputs["region"].toString(), progress);
}

std::unique_ptr<Project> openPlace(vault::Vault& vault, const QString& provider, const QString& name,
                                   const QJsonObject& place, Progress& progress)
{
    const Cloud& cloud = cloudCalled(provider);
    const QJsonValue ownRegion = findAccount(vault, provider, name).settings.value(cloud.regionVariable);
    QJsonObject inputs{{"region", place["region"].toString(ownRegion.toString())}};
    if (!cloud.projectInput.isEmpty()) {
        inputs.insert(cloud.projectInput, place["project"]);
    }
    return openAccount(vault, provider, name, progress, inputs);
}

std::unique_ptr<Project> requireApi(vault::Vault& vault, const QString& provider, const QString& name,
                                    Progress& progress)
{
    std::unique_ptr<Project> api = openAccount(vault, provider, name, progress);
    if (!api) {
        throw Error::input("hpcdeck has no client for the API of " + provider + '.',
                           "It reaches that cloud through OpenTofu alone.",
                           "Use the cloud's own console or command line.", "provider");
    }
    return api;
}

void exportAccounts(vault::Vault& vault, const QStringList& clouds, const QString& name,
                    QProcessEnvironment& environment)
{
    for (const Cloud& cloud : knownClouds()) {
        if (cloud.sharesVariables && !clouds.contains(cloud.name)) {
            continue;
        }
        for (const QString& variable : environment.keys().filter(QRegularExpression(cloud.variables))) {
            environment.remove(variable);
        }
    }
    for (const QString& cloud : clouds) {
        const Account account = findAccount(vault, cloud, name);
        vault::SecretValues values = vault.read(account.reference).value_or(vault::SecretValues());
        for (const AccountField& field : cloudCalled(cloud).fields) {
            if (values.contains(field.variable)) {
                environment.insert(field.variable, QString::fromUtf8(values[field.variable].reveal()));
            }
        }
        providerCalled(cloud).completeEnvironment(environment);
    }
}

} // namespace hpcdeck::cloud
