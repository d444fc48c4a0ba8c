#pragma once

#include "services/vault/vault.h"

// What the accounts of each provider hold.
namespace hpcdeck::providers {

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
    QStringList projectFields; // The first of these that is set says where its clusters go.
    QString variables;         // A pattern for every variable by which OpenTofu could find another account.

    // By its variable or another of its names; null where there is none.
    const AccountField* field(const QString& fieldName) const;
};

// Of the providers that have accounts.
const QList<Cloud>& knownClouds();
QStringList cloudNames();
// Throws for one that has no accounts.
const Cloud& cloudCalled(const QString& name);

// Reads any of the cloud's files. What is not one of its fields is ignored. Of several accounts in it, it
// takes the one called `name`.
vault::SecretValues readAccountFile(const QString& cloud, const QString& path, const QString& name = {});

} // namespace hpcdeck::providers
