#pragma once

#include "services/workflows/clouds.h"
#include "services/workflows/services.h"

#include <QProcessEnvironment>

// Cloud accounts. Each is one Vault entry, whose keys are the environment variables that its provider reads.
namespace hpcdeck {

struct Account {
    QString provider;
    QString name;
    QString reference;
    QDateTime updated;
    QJsonObject settings; // Its fields that are no secret.
};

QList<Account> listAccounts(Vault& vault);
// Throws where there is none.
Account findAccount(Vault& vault, const QString& provider, const QString& name);
// The fields that these values still need to be an account.
QStringList lackedBy(const SecretValues& values, const Cloud& cloud);
// Lays `values` over what the account holds, if it exists. Throws unless the result is complete.
void saveAccount(const QString& provider, const QString& name, SecretValues values, Services& with);
// Asks first. Refused while a cluster uses the account, as that could then never be destroyed.
void retireAccount(const QString& provider, const QString& name, Services& with, Progress& progress);

// Removes every cloud's variables from the environment, and sets those of the accounts of that name.
void exportAccounts(Vault& vault, const QStringList& clouds, const QString& name, QProcessEnvironment& environment);

} // namespace hpcdeck
