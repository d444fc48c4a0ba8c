#include "services/deploy/secret_inputs.h"

#include "services/catalog/secrecy.h"
#include "services/core/error.h"
#include "services/core/text.h"

#include <QUuid>

namespace hpcdeck::deploy {
namespace {

constexpr auto typedSecrets = "secret/hpcdeck/inputs/";

} // namespace

QString inputsFolderOf(const QString& owner)
{
    return typedSecrets + owner + '/';
}

QString outputsRefOf(const QString& owner)
{
    return "secret/hpcdeck/outputs/" + owner;
}

QString loginsFolderOf(const QString& owner)
{
    return outputsRefOf(owner) + '/';
}

QString newReference(const QString& owner)
{
    return "vault:" + inputsFolderOf(owner) + QUuid::createUuid().toString(QUuid::Id128).left(12) + "#value";
}

QString putSecret(vault::Vault& vault, const QString& reference, Secret secret)
{
    vault::SecretValues values;
    values[catalog::keyOf(reference)] = std::move(secret);
    vault.write(catalog::entryOf(reference), values);
    return reference;
}

Secret secretBehind(vault::Vault& vault, const QString& reference)
{
    const QString path = catalog::entryOf(reference);
    const QString key = catalog::keyOf(reference);
    std::optional<vault::SecretValues> values = vault.read(path);
    if (!values || !values->contains(key)) {
        const QString why = values ? "The entry has no such key."
                                   : "There is no such entry in " + vault.settings().title() + '.';
        throw Error::input("The reference " + reference + " leads nowhere.", why,
                           "Correct it, restore the entry, or give the secret again.");
    }
    return std::move((*values)[key]);
}

catalog::CheckOptions readingSecretsFrom(vault::Vault& vault, bool complete)
{
    return {complete, [&vault](const QString& reference) { return secretBehind(vault, reference); }};
}

QJsonObject keepSecrets(const catalog::Module& module, const QJsonObject& values, const QString& owner,
                        vault::Vault& vault)
{
    Progress unheard;
    NewSecrets secrets(vault, owner, unheard);
    QJsonObject references = secrets.takeFrom(module, values);
    secrets.keep();
    return references;
}

bool holdsSecrets(const catalog::Module& module, const QJsonObject& values)
{
    return catalog::withoutSecrets(module, values) != values || !catalog::referencesIn(values).isEmpty();
}

QJsonObject NewSecrets::takeFrom(const catalog::Module& module, const QJsonObject& values)
{
    const auto put = [this](Secret secret) {
        m_references << newReference(m_owner);
        return putSecret(m_vault, m_references.last(), std::move(secret));
    };
    return catalog::replaceSecrets(module, values, [&](const catalog::Place&, const QJsonValue& leaf) {
        QString text = plainJson(leaf);
        if (!catalog::isReference(leaf)) {
            return put(Secret(std::move(text)));
        }
        const bool isAnothers = text.startsWith(QString("vault:") + typedSecrets) &&
                                !text.startsWith("vault:" + inputsFolderOf(m_owner));
        return isAnothers ? put(secretBehind(m_vault, text)) : text;
    });
}

NewSecrets::~NewSecrets()
{
    try {
        for (const QString& reference : std::as_const(m_references)) {
            m_vault.purge(catalog::entryOf(reference));
        }
    } catch (const Error& error) {
        m_progress.warn("Secret inputs may be left under " + inputsFolderOf(m_owner) + ". " + error.cause());
    }
}

void forgetSecrets(vault::Vault& vault, const QString& owner)
{
    for (const vault::VaultEntry& entry :
         vault.list(inputsFolderOf(owner)) + vault.list(loginsFolderOf(owner))) {
        vault.purge(entry.path);
    }
    vault.purge(outputsRefOf(owner));
}

} // namespace hpcdeck::deploy
