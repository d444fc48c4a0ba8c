#include "services/workflows/secret_inputs.h"

#include "services/catalog/secrecy.h"
#include "services/core/error.h"
#include "services/core/text.h"

#include <QUuid>

namespace hpcdeck {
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

QString newReference(const QString& owner)
{
    return "vault:" + inputsFolderOf(owner) + QUuid::createUuid().toString(QUuid::Id128).left(12) + "#value";
}

QString putSecret(Vault& vault, const QString& reference, Secret secret)
{
    SecretValues values;
    values[keyOf(reference)] = std::move(secret);
    vault.write(entryOf(reference), values);
    return reference;
}

Secret secretBehind(Vault& vault, const QString& reference)
{
    const QString path = entryOf(reference);
    const QString key = keyOf(reference);
    std::optional<SecretValues> values = vault.read(path);
    if (!values || !values->contains(key)) {
        throw Error::input("The reference " + reference + " leads nowhere.",
                           values ? "The entry has no such key." : "There is no such entry in " + vault.settings().title() + '.',
                           "Correct it, restore the entry, or give the secret anew.");
    }
    return std::move((*values)[key]);
}

CheckOptions readingSecretsFrom(Vault& vault, bool complete)
{
    return {complete, [&vault](const QString& reference) { return secretBehind(vault, reference); }};
}

QJsonObject keepSecrets(const Module& module, const QJsonObject& values, const QString& owner, Vault& vault)
{
    return replaceSecrets(module, values, [&](const Place&, const QJsonValue& leaf) {
        QString text = plainJson(leaf);
        if (!isReference(leaf)) {
            return putSecret(vault, newReference(owner), Secret(std::move(text)));
        }
        const bool isAnothers = text.startsWith(QString("vault:") + typedSecrets) && !text.startsWith("vault:" + inputsFolderOf(owner));
        return isAnothers ? putSecret(vault, newReference(owner), secretBehind(vault, text)) : text;
    });
}

void forgetSecrets(Vault& vault, const QString& owner)
{
    for (const VaultEntry& entry : vault.list(inputsFolderOf(owner))) {
        vault.purge(entry.path);
    }
    vault.purge(outputsRefOf(owner));
}

} // namespace hpcdeck
