#pragma once

#include "services/catalog/check.h"
#include "services/core/progress.h"
#include "services/vault/vault.h"

namespace hpcdeck::deploy {

// Secret inputs live in Vault, and values hold references to them. Those that the operator typed or imported
// belong to a deployment or a draft, by its id, and go when it goes.

QString inputsFolderOf(const QString& owner);
// Where a deployment's secret outputs are kept.
QString outputsRefOf(const QString& owner);
// Where the accounts that its module has made are kept.
QString loginsFolderOf(const QString& owner);

// Where one more of the owner's secrets can go.
QString newReference(const QString& owner);
// Takes a new reference, and returns it.
QString putSecret(vault::Vault& vault, const QString& reference, Secret secret);
// Throws, naming the reference, where it leads nowhere.
Secret secretBehind(vault::Vault& vault, const QString& reference);
catalog::CheckOptions readingSecretsFrom(vault::Vault& vault, bool complete = true);

// Puts each secret that is in clear in Vault, and copies those of other owners. Returns the values with their
// references.
QJsonObject keepSecrets(const catalog::Module& module, const QJsonObject& values, const QString& owner,
                        vault::Vault& vault);
void forgetSecrets(vault::Vault& vault, const QString& owner);
// In clear, or as references.
bool holdsSecrets(const catalog::Module& module, const QJsonObject& values);

// The entries that are written for one plan. They are removed again with this, unless they are kept.
class NewSecrets {
public:
    NewSecrets(vault::Vault& vault, QString owner, Progress& progress)
        : m_vault(vault), m_owner(std::move(owner)), m_progress(progress)
    {
    }
    NewSecrets(const NewSecrets&) = delete;
    NewSecrets& operator=(const NewSecrets&) = delete;
    ~NewSecrets();

    // As `keepSecrets`.
    QJsonObject takeFrom(const catalog::Module& module, const QJsonObject& values);
    void keep() { m_references.clear(); }

private:
    vault::Vault& m_vault;
    QString m_owner;
    Progress& m_progress;
    QStringList m_references;
};

} // namespace hpcdeck::deploy
