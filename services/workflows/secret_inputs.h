#pragma once

#include "services/catalog/check.h"
#include "services/vault/vault.h"

namespace hpcdeck {

// Secret inputs live in Vault, and values hold references to them. Those that the operator typed or imported
// belong to a deployment or a draft, by its id, and go when it goes.

QString inputsFolderOf(const QString& owner);
// Where a deployment's secret outputs are kept.
QString outputsRefOf(const QString& owner);

// Where one more of the owner's secrets can go.
QString newReference(const QString& owner);
// Takes a new reference, and returns it.
QString putSecret(Vault& vault, const QString& reference, Secret secret);
// Throws, naming the reference, where it leads nowhere.
Secret secretBehind(Vault& vault, const QString& reference);
CheckOptions readingSecretsFrom(Vault& vault, bool complete = true);

// Puts each secret that is in clear in Vault, and copies those of other owners. Returns the values with their references.
QJsonObject keepSecrets(const Module& module, const QJsonObject& values, const QString& owner, Vault& vault);
void forgetSecrets(Vault& vault, const QString& owner);

} // namespace hpcdeck
