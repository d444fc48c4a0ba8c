#pragma once

#include "services/workflows/services.h"

#include <QProcessEnvironment>

// Cloud accounts. Each is one Vault entry, whose keys are the environment variables that its provider reads.
namespace hpcdeck {

struct AccountField {
    QString variable;
    QString label;
    bool secret = false;
    QStringList otherNames; // As files that people have call it.
};

struct Account {
    QString provider;
    QString name;
    QString reference;
    QDateTime updated;
    QJsonObject settings; // Its fields that are no secret.
};

// Throws for a provider that has no accounts.
QList<AccountField> accountFields(const QString& provider);

QList<Account> listAccounts(Vault& vault);
// Throws where there is none.
Account findAccount(Vault& vault, const QString& provider, const QString& name);
// Lays `values` over what the account holds, if it exists. Throws unless the result is complete.
void saveAccount(const QString& provider, const QString& name, SecretValues values, Services& with);
// Asks first. Refused while a cluster uses the account, as that could then never be destroyed.
void retireAccount(const QString& provider, const QString& name, Services& with, Progress& progress);

// Reads an .env file or an ovh.conf. What is not a field of the provider is ignored.
SecretValues readAccountFile(const QString& provider, const QString& path);

// Removes every cloud's variables from the environment, and sets this account's.
void exportAccount(Vault& vault, const QString& provider, const QString& name, QProcessEnvironment& environment);

} // namespace hpcdeck
