#pragma once

#include "services/catalog/catalog.h"
#include "services/cloud/clouds.h"
#include "services/cloud/project.h"
#include "services/store/services.h"

#include <QProcessEnvironment>

// Cloud accounts. Each is one Vault entry, whose keys are the environment variables that its provider reads.
namespace hpcdeck::cloud {

struct Account {
    QString provider;
    QString name;
    QString reference;
    QDateTime updated;
    QJsonObject settings; // Its fields that are no secret.

    // Where its clusters go: a project, a subscription or a context.
    QString project() const;
};

QString accountReference(const QString& provider, const QString& name);
QList<Account> listAccounts(vault::Vault& vault);
// Throws where there is none.
Account findAccount(vault::Vault& vault, const QString& provider, const QString& name);
// That of the one account of that name. Where there is none, or several, it is the usual one.
QString providerOfAccount(vault::Vault& vault, const QString& name);
// The fields that these values still need to be an account.
QStringList lackedBy(const vault::SecretValues& values, const Cloud& cloud);
// Lays `values` over what an account held before. Throws unless the result is complete.
vault::SecretValues completeAccount(vault::SecretValues values, vault::SecretValues before,
                                    const Cloud& cloud);
// The fields that are no secret.
QJsonObject settingsIn(const vault::SecretValues& values, const Cloud& cloud);

// Null where hpcdeck does not speak that provider's API. Throws where there is no such account. A
// deployment's `inputs` name its region, and may name another project than the account.
std::unique_ptr<Project> openAccount(vault::Vault& vault, const QString& provider, const QString& name,
                                     Progress& progress, const QJsonObject& inputs = {});
// The one that a catalog entry's modules use: in the chosen `place`, or else in the account's own region.
std::unique_ptr<Project> openPlace(vault::Vault& vault, const QString& provider, const QString& name,
                                   const QJsonObject& place, Progress& progress);
// The same as `openAccount`, and it throws where that is null.
std::unique_ptr<Project> requireApi(vault::Vault& vault, const QString& provider, const QString& name,
                                    Progress& progress);

// Removes the clouds' variables from the environment, and sets those of the accounts of that name.
void exportAccounts(vault::Vault& vault, const QStringList& clouds, const QString& name,
                    QProcessEnvironment& environment);

} // namespace hpcdeck::cloud
