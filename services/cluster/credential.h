#pragma once

#include "services/store/cluster.h"
#include "services/vault/vault.h"

namespace hpcdeck::cluster {

// One of the four things that a renewal replaces.
struct Credential {
    QString name;    // As `rotate --what` takes it.
    QString title;   // As a sentence calls it.
    QString version; // Its member of the input key_versions. The password has none.
    int store::Preferences::*maxAgeDays = nullptr;
    QString effect; // What its renewal means to the cluster's users.

    bool isPassword() const { return version.isEmpty(); }
    bool isOf(const Cluster& cluster) const;
    // When the one in use was made.
    QDateTime made(const Cluster& cluster) const;
    // Invalid where it has no maximum age.
    QDateTime due(const Cluster& cluster) const;
    bool isDue(const Cluster& cluster) const;
};

// The password comes first.
const QList<Credential>& allCredentials();
// Throws where there is none of that name.
const Credential& credentialCalled(const QString& name);
// Of those names, in which "all" stands for all four and none for the password. They come back in their
// order.
QStringList credentialNames(const QStringList& given);
// "the admin's key and the munge key".
QString titleOfCredentials(const QStringList& names);

// How many passwords the cluster has had. The version of the password's entry in Vault is only a fallback,
// for a marker that is no number: the entry is also written when the host key beside the password changes.
int passwordVersion(const vault::VaultEntry& entry);

} // namespace hpcdeck::cluster
