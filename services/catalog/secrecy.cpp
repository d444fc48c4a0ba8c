#include "services/catalog/secrecy.h"

#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::catalog {
namespace {

QStringList wordsOfName(const QString& name)
{
    static const QRegularExpression gap("[^A-Za-z]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])");
    return name.split(gap, Qt::SkipEmptyParts).join(' ').toLower().split(' ');
}

bool typeHoldsSecret(const Place& place, const QStringList& notSecret)
{
    const std::vector<Type>& members = place.type->members;
    return members.empty() ? place.isSecret(notSecret)
                           : std::any_of(members.begin(), members.end(), [&](const Type& member) {
                                 return typeHoldsSecret(place.below(member.name), notSecret);
                             });
}

} // namespace

bool isSecretName(const QString& name)
{
    static const QRegularExpression secret(
        R"(\b(\w*password|\w*passphrase|passwd|pwd|pw|secret|\w*token|credential|cred)"
        R"(|apikey|privkey|kubeconfig|private key|api key|connection string)s?\b)"
        R"(|\bpass\z|\w key\z|\bkey (data|pem|json|base)\z)");
    // What follows such a word may say that the value is only about the secret.
    static const QRegularExpression about(
        R"(\b(name|path|file|filename|dir|url|uri|ref|reference|version|timeout|ttl|day)"
        R"(|length|type|mount|store|account|email|user|username)"
        R"(|policy|enabled|endpoint|arn|count|format|algorithm|provider|manager|(?<!secret )id)s?\z)"
        R"(|\A(enable|disable|use|create|generate)\b)"
        R"(|\b(public|pub|kms|label|tag|sort|partition|topology|host|lookup|map|foreign|object) keys?\z)");
    const QString words = wordsOfName(name.right(200)).join(' ');
    return words.contains(secret) && !words.contains(about);
}

bool isReference(const QJsonValue& value)
{
    static const QRegularExpression reference(R"(\Avault:[^/\s][^\n]*/[^\n]+#[^#\n]+\z)");
    return value.isString() && value.toString().startsWith("vault:") && value.toString().size() < 1024 &&
           value.toString().contains(reference);
}

QStringList referencesIn(const QJsonValue& value)
{
    if (isReference(value)) {
        return {value.toString()};
    }
    QStringList references;
    for (const QString& key : keysOf(value)) {
        references << referencesIn(valueAt(value, {key}));
    }
    return references;
}

Place Place::of(const Input& input)
{
    Place place{{input.name}, &input.type};
    if (input.sensitive) {
        place.secrecy = Secrecy::Marked;
    } else if (isSecretName(input.name.section('.', -1))) {
        place.secrecy = Secrecy::Guessed;
    }
    return place;
}

Place Place::below(const QString& key) const
{
    // An object's members have names of their own to go by.
    static const QStringList bare{"value", "data", "content", "key"};
    const bool inherits =
        secrecy == Secrecy::Marked || type->kind != Type::Kind::Object || bare.contains(key);
    const Secrecy inherited = inherits ? secrecy : Secrecy::None;
    return {path + Path{key}, &type->at(key),
            inherited == Secrecy::None && isSecretName(key) ? Secrecy::Guessed : inherited};
}

bool Place::isSecret(const QStringList& notSecret) const
{
    if (secrecy != Secrecy::Guessed) {
        return secrecy == Secrecy::Marked;
    }
    const QString own = path.join('.') + '.';
    return type->kind != Type::Kind::Number && type->kind != Type::Kind::Bool &&
           std::none_of(notSecret.begin(), notSecret.end(),
                        [&](const QString& other) { return own.startsWith(other + '.'); });
}

bool holdsSecret(const Input& input, const QStringList& notSecret)
{
    const Place place = Place::of(input);
    return input.sensitive || typeHoldsSecret(place, notSecret) ||
           !firstSecretInClear(place, input.defaultValue, notSecret).isEmpty();
}

QJsonValue replaceSecrets(const Place& place, const QJsonValue& value, const QStringList& notSecret,
                          const Replacement& replace)
{
    if (value.isObject()) {
        QJsonObject object = value.toObject();
        for (const QString& key : object.keys()) {
            object.insert(key, replaceSecrets(place.below(key), object.value(key), notSecret, replace));
        }
        return object;
    }
    if (value.isArray()) {
        QJsonArray array;
        for (const QJsonValue item : value.toArray()) {
            array << replaceSecrets(place.below(QString::number(array.size())), item, notSecret, replace);
        }
        return array;
    }
    const bool isNothing = value.isNull() || value.isUndefined() || value == "" ||
                           (value.isBool() && place.secrecy != Secrecy::Marked);
    return isReference(value) || (!isNothing && place.isSecret(notSecret)) ? replace(place, value) : value;
}

QJsonObject replaceSecrets(const Module& module, const QJsonObject& values, const Replacement& replace)
{
    QJsonObject replaced = values;
    for (const Input& input : module.inputs) {
        replaced.insert(input.name,
                        replaceSecrets(Place::of(input), values[input.name], module.notSecret, replace));
    }
    return replaced;
}

QJsonValue withoutSecrets(const Place& place, const QJsonValue& value, const QStringList& notSecret)
{
    return replaceSecrets(place, value, notSecret, [](const Place&, const QJsonValue& leaf) {
        return isReference(leaf) ? leaf : QJsonValue(QJsonValue::Undefined);
    });
}

QJsonObject withoutSecrets(const Module& module, const QJsonObject& values)
{
    return replaceSecrets(module, values, [&](const Place& place, const QJsonValue& leaf) {
        return withoutSecrets(place, leaf, module.notSecret);
    });
}

Path firstSecretInClear(const Place& place, const QJsonValue& value, const QStringList& notSecret)
{
    Path first;
    replaceSecrets(place, value, notSecret, [&](const Place& at, const QJsonValue& leaf) {
        if (first.isEmpty() && !isReference(leaf)) {
            first = at.path;
        }
        return leaf;
    });
    return first;
}

QString scrubbed(QString text, const QString& secret)
{
    if (secret.size() < 4) {
        return text;
    }
    // Go writes these three as escapes.
    const QString escaped = compactJson(secret).mid(1).chopped(1);
    const QString asGoDoes =
        QString(escaped).replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
    return text.replace(secret, secretMask).replace(escaped, secretMask).replace(asGoDoes, secretMask);
}

} // namespace hpcdeck::catalog
