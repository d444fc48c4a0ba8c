#pragma once

#include "services/vault/vault.h"

// What the accounts of each provider hold.
namespace hpcdeck::cloud {

struct AccountField {
    QString variable; // The environment variable that the provider reads.
    QString label;
    bool secret = false;
    QStringList otherNames; // As files that people have call it.
    QString help;

    void fields(auto& field)
    {
        field("variable", variable);
        field("help", help);
        field("label", label);
        field("secret", secret);
        field("other_names", otherNames);
    }
};

// One of those that the hpc module makes in a cloud.
struct ResourceType {
    QString type;
    QString role;     // "instance" or "volume". Of any other, a cluster has one.
    QString quota;    // The measure that counts it.
    QString price;    // Its code in the catalog, in which {INPUT} stands for that input.
    QString importId; // For `tofu import`, with {id} for its id; empty where it cannot be imported.
    // The paths in a plan's values that tell its flavor, and the GB of the volume that it is or boots from.
    QString flavorAt;
    QString sizeAt;

    void fields(auto& field)
    {
        field("type", type);
        field("role", role);
        field("quota", quota);
        field("price", price);
        field("import_id", importId);
        field("flavor_at", flavorAt);
        field("size_at", sizeAt);
    }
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

    // The rest is mainly for a cloud of the hpc module, whose cloud.json tells it.
    QStringList partsOfLogin;     // Fields that go with a login, and that it need not have.
    bool sharesVariables = false; // A state's backend may read them, also for a cluster elsewhere.
    QString providerSource;
    QString projectInput;     // The input that may name another project than the account.
    QString regionVariable;   // Where its provider looks, unless it is told a region.
    QStringList uniqueInputs; // Those that a copy of a cluster must not take over.
    QString whereToGetKeys;
    // For an estimate before there is an account: a PriceList of common flavors, with its "source" in words.
    QJsonObject typicalPrices;
    QString billedWhileStopped;
    QString priceOfDiskWhileOff; // The catalog's code for one GB.
    QString flavorsWipedByStop;  // A pattern for those whose local disks lose their data at a stop.
    bool hasNoPrices = false;
    bool revokesCredentialFirst = false; // The head's goes at the start of the apply that ends its use.
    int rootDiskGb = 0;                  // Of the volume that an instance with no disk boots from.
    QJsonObject advice;                  // By a pattern for what OpenTofu says when an apply fails.
    QList<ResourceType> resourceTypes;   // Each can be deleted once those before it are gone.

    static Cloud describedByModule(const QString& name);
    bool hasModule() const { return !providerSource.isEmpty(); }
    bool hasSeveralLogins(const vault::SecretValues& values) const;
    // Empty where it has none.
    QString adviceOn(const QString& failure) const;
    // Empty where it has no such type.
    ResourceType type(const QString& typeName) const;
    // By its variable or another of its names; null where there is none.
    const AccountField* field(const QString& fieldName) const;
};

// Empty where the account lacks that field.
QString valueIn(const vault::SecretValues& account, const QString& variable);

// Of the providers that have accounts. The first is the one that an account is for, unless another is named.
const QList<Cloud>& knownClouds();
QStringList cloudNames();
// Throws for one that has no accounts.
const Cloud& cloudCalled(const QString& name);

// Reads any of the cloud's files. What is not one of its fields is ignored. Of several accounts in it, it
// takes the one called `name`.
vault::SecretValues readAccountFile(const QString& cloud, const QString& path, const QString& name = {});

} // namespace hpcdeck::cloud
