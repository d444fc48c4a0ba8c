#pragma once

#include "services/catalog/module.h"
#include "services/core/secret.h"

#include <functional>

namespace hpcdeck::catalog {

// Which values are secret. Where a value would stand, a secret is written as a reference: vault:PATH#KEY.

constexpr auto secretMask = "(secret)";

enum class Secrecy { None, Guessed, Marked };

// Whether a name says that its value is a password, a token or a private key.
bool isSecretName(const QString& name);
bool isReference(const QJsonValue& value);
inline QString entryOf(const QString& reference)
{
    return reference.section(':', 1).section('#', 0, -2);
}
inline QString keyOf(const QString& reference)
{
    return reference.section('#', -1);
}
// Every reference in the value, at any depth.
QStringList referencesIn(const QJsonValue& value);

// A place in an input, for walking down to its leaves.
struct Place {
    Path path;
    const Type* type = nullptr;
    Secrecy secrecy = Secrecy::None;

    static Place of(const Input& input);
    Place below(const QString& key) const;
    // Whether a text here is secret. `notSecret` overrules guesses, by their paths with dots.
    bool isSecret(const QStringList& notSecret) const;
};

// Whether the input is, or by its type can hold, a secret.
bool holdsSecret(const Input& input, const QStringList& notSecret = {});

using Replacement = std::function<QJsonValue(const Place& place, const QJsonValue& value)>;
// The value with each reference, and each secret that it holds in clear, replaced. Null and empty are no
// secrets.
QJsonValue replaceSecrets(const Place& place, const QJsonValue& value, const QStringList& notSecret,
                          const Replacement& replace);
QJsonObject replaceSecrets(const Module& module, const QJsonObject& values, const Replacement& replace);
// With the references, and without the secrets in clear.
QJsonValue withoutSecrets(const Place& place, const QJsonValue& value, const QStringList& notSecret);
QJsonObject withoutSecrets(const Module& module, const QJsonObject& values);
// The first place that holds a secret in clear; empty where there is none.
Path firstSecretInClear(const Place& place, const QJsonValue& value, const QStringList& notSecret);

// The text with the secret masked, wherever it stands as it is or as in JSON. One too short to tell from a
// word is left.
QString scrubbed(QString text, const QString& secret);

} // namespace hpcdeck::catalog
