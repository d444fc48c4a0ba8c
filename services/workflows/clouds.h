#pragma once

#include "services/vault/vault.h"

namespace hpcdeck {

// The clouds that have accounts, and the files in which people keep those.

struct AccountField {
    QString variable; // The environment variable that the provider reads.
    QString label;
    bool secret = false;
    QStringList otherNames; // As files that people have call it.
};

struct Cloud {
    QString name;
    QString title;
    QString files; // What can be imported, in words.
    QList<AccountField> fields;
    QStringList needs;
    QList<QStringList> logins; // An account needs all of one of these too.
};

const QList<Cloud>& knownClouds();
// Throws for one that has no accounts.
const Cloud& cloudCalled(const QString& name);

// Reads any of the cloud's files. What is not one of its fields is ignored. Of several accounts in it, it takes the one called `name`.
SecretValues readAccountFile(const QString& cloud, const QString& path, const QString& name = {});

} // namespace hpcdeck
