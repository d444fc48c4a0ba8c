#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/slurm/actions/typed_values.h"
#include "services/slurm/policy/keys.h"
#include "services/slurm/values.h"
#include <QRegularExpression>

namespace hpcdeck::slurm {
namespace {

bool isNone(const QString& typed)
{
    return QStringList{"none", "unlimited", "infinite", "-1"}.contains(typed.trimmed().toLower());
}

Error unreadable(const QString& typed, const PolicyKey& key, const QString& advice)
{
    return Error::input('"' + typed.left(60) + "\" is not a value for " + key.name + '.', {}, advice,
                        key.inputName());
}

bool isCountedInMegabytes(const QString& resource)
{
    return resource == u"mem" || resource == u"vmem" || resource.startsWith("bb/") ||
           resource.startsWith("fs/");
}

// A whole number, or a size such as "1.5G" in megabytes.
std::optional<qint64> amountIn(const QString& text, bool mayBeSize)
{
    static const QRegularExpression form(R"(\A(\d{1,12}(?:\.\d{1,3})?)(?:([mgtp])(?:i?b)?)?\z)");
    const QRegularExpressionMatch match = form.match(text.toLower());
    const QString unit = match.captured(2);
    if (!match.hasMatch() || (unit.isEmpty() ? text.contains('.') : !mayBeSize)) {
        return std::nullopt;
    }
    const double amount =
        std::ldexp(match.captured(1).toDouble(), 10 * static_cast<int>(QString("mgtp").indexOf(unit)));
    return amount < 1e15 ? std::optional(std::llround(amount)) : std::nullopt;
}

QString amountText(const QString& resource, qint64 amount)
{
    if (!isCountedInMegabytes(resource)) {
        return QString::number(amount);
    }
    return amount > 0 && amount % 1024 == 0 ? QString::number(amount / 1024) + 'G'
                                            : QString::number(amount) + 'M';
}

QString sortedList(QStringList names)
{
    names.removeDuplicates();
    names.sort();
    return names.join(',');
}

QJsonObject resourcesTypedAs(const QString& typed, const PolicyKey& key)
{
    static const QHash<QString, QString> slurmsNames{
        {"cpus", "cpu"}, {"memory", "mem"}, {"nodes", "node"}, {"gpu", "gres/gpu"}, {"gpus", "gres/gpu"}};
    static const QRegularExpression item(R"(\A([a-z][\w/:.-]{0,63})=(.+)\z)");
    QJsonObject fields;
    for (const QString& text : typed.toLower().remove(' ').split(',')) {
        const QRegularExpressionMatch match = item.match(text);
        const QString resource = slurmsNames.value(match.captured(1), match.captured(1));
        const std::optional<qint64> amount = amountIn(match.captured(2), isCountedInMegabytes(resource));
        if (!amount && !isNone(match.captured(2))) {
            throw unreadable(text, key,
                             "Write it like cpu=8,mem=32G,gpu=1. Only memory takes a unit: M, G or T.");
        }
        fields[key.name + '/' + resource] = amount ? QJsonValue(QString::number(*amount)) : QJsonValue();
    }
    return fields;
}

// Either the whole list, or changes to the present one: "+long,-short".
QString namesTypedAs(const QString& typed, const PolicyKey& key, const QString& present)
{
    const QStringList items = typed.split(QRegularExpression(R"([\s,]+)"), Qt::SkipEmptyParts);
    const qsizetype changes = items.filter(QRegularExpression(R"(\A[+-])")).size();
    if (items.isEmpty() || (changes > 0 && changes < items.size())) {
        throw unreadable(typed, key, "Give the whole list, or put + or - before every name.");
    }
    QStringList names = changes > 0 ? present.split(',', Qt::SkipEmptyParts) : QStringList();
    for (const QString& item : items) {
        const QString name = policyNameFrom(item.sliced(changes > 0 ? 1 : 0), key.name, key.inputName());
        names.removeAll(name);
        if (!item.startsWith('-')) {
            names << name;
        }
    }
    return sortedList(names);
}

QString singleValueTypedAs(const QString& typed, const PolicyKey& key, const QString& present)
{
    const QString lower = typed.toLower();
    bool isNumber = false;
    switch (key.type) {
    case PolicyKey::Type::Time: return timeLimitFrom(typed, key.inputName());
    case PolicyKey::Type::Names: return namesTypedAs(typed, key, present);
    case PolicyKey::Type::Name:
        if (key.name == u"AdminLevel" && lower != u"operator" &&
            !QString("administrator").startsWith(lower)) {
            throw unreadable(typed, key, "Write none, operator or administrator.");
        }
        return key.name == u"AdminLevel" && lower != u"operator"
                   ? "administrator"
                   : policyNameFrom(typed, key.name, key.inputName());
    case PolicyKey::Type::Text:
        // sacctmgr drops or replaces these, and parts its columns with the last.
        if (typed.size() > 200 || typed.contains(QRegularExpression(R"([\p{C}"'`\\|])"))) {
            throw unreadable(typed, key, "Use up to 200 characters, without quotes, backslashes or bars.");
        }
        // Slurm folds only the letters of ASCII, and a state has all of them folded.
        return lower;
    case PolicyKey::Type::Factor:
        if (const double factor = typed.toDouble(&isNumber); isNumber && factor >= 0 && factor < 1e5) {
            return QString::number(std::round(factor * 1e4) / 1e4);
        }
        throw unreadable(typed, key, "Give a number such as 0.5.");
    default:
        if (const int count = typed.toInt(&isNumber);
            isNumber && count >= 0 && count < std::numeric_limits<int>::max()) {
            return QString::number(count);
        }
        if (key.type == PolicyKey::Type::Share && lower == u"parent") {
            return lower;
        }
        throw unreadable(typed, key, "Give a whole number, or none.");
    }
}

} // namespace

QString policyNameFrom(const QString& typed, const QString& what, const QString& field)
{
    static const QRegularExpression sound(R"(\A[a-z0-9_][a-z0-9_.@-]{0,63}\z)");
    QString name = typed.trimmed().toLower();
    if (!name.contains(sound)) {
        throw Error::input('"' + typed.left(60) + "\" is not a valid " + what + " name.", {},
                           "Use up to 64 letters, digits, dots, hyphens and underscores.", field);
    }
    return name;
}

// "max_tres_per_user" for "MaxTRESPerUser".
QString PolicyKey::inputName() const
{
    static const QRegularExpression wordStart("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])");
    return QString(name).replace(wordStart, "_").toLower();
}

ActionInput PolicyKey::input() const
{
    const QHash<QString, QString> examples{
        {"Parent", "root"}, {"QOS", "normal,long"}, {"GrpTRESMins", "cpu=60000"}};
    QString example = type == Type::Resources ? "cpu=8,mem=32G,gpu=1" : type == Type::Time ? "12h" : "";
    const auto edited = [key = *this](const QString& was, const QString& typed) {
        QStringList items{typed.isEmpty() ? "none" : typed};
        // sacctmgr keeps the resources that a list does not name, and a form drops them.
        if (key.type == Type::Resources && !isNone(items.first())) {
            const QJsonObject kept = key.fieldsTypedAs(typed, {});
            for (const QString& field : key.fieldsShownAs(was).keys()) {
                items << (kept.contains(field) ? QString() : field.section('/', 1) + "=none");
            }
        }
        items.removeAll(QString());
        return items.join(',');
    };
    const auto isFor = [wanted = owner](const QString& target) {
        return wanted == Owner::Any || target.contains('/') == (wanted == Owner::User);
    };
    return {.name = inputName(),
            .label = label,
            .help = name + ": " + help.first(1).toLower() + help.sliced(1),
            .example = examples.value(name, example),
            .isOffered = !label.isEmpty(),
            .otherNames = otherNames,
            .edited = edited,
            .isFor = isFor};
}

QJsonObject PolicyKey::fieldsShownAs(const QString& shown) const
{
    QJsonObject fields;
    if (type == Type::Resources) {
        for (const QString& item : shown.split(',', Qt::SkipEmptyParts)) {
            if (const std::optional<qint64> amount = amountIn(item.section('=', 1), true)) {
                fields[name + '/' + item.section('=', 0, 0)] = QString::number(*amount);
            }
        }
        return fields;
    }
    QString value = shown.toLower();
    if (type == Type::Factor && !value.isEmpty()) {
        value = QString::number(value.toDouble());
    } else if (type == Type::Names) {
        value = sortedList(value.split(',', Qt::SkipEmptyParts));
    }
    if (!value.isEmpty() && value != fallback) {
        fields[name] = value;
    }
    return fields;
}

QJsonObject PolicyKey::fieldsTypedAs(const QString& typed, const QJsonObject& now) const
{
    if (type == Type::Resources && !isNone(typed)) {
        return resourcesTypedAs(typed, *this);
    }
    const bool hasNoDefault = type == Type::Text || name == u"Parent" || name == u"DefaultAccount";
    if (isNone(typed) && hasNoDefault) {
        throw Error::input(name + " cannot be empty.", {}, "Give it a value, or leave it as it is.",
                           inputName());
    }
    QJsonObject fields;
    for (const QString& field : type == Type::Resources ? now.keys() : QStringList(name)) {
        if (hasField(field)) {
            fields[field] = QJsonValue();
        }
    }
    if (!isNone(typed)) {
        const QString value = singleValueTypedAs(typed.trimmed(), *this, now[name].toString());
        fields[name] = value == fallback || value.isEmpty() ? QJsonValue() : value;
    }
    return fields;
}

QString PolicyKey::textIn(const QJsonObject& state) const
{
    if (type != Type::Resources) {
        return state[name].toString(fallback);
    }
    QStringList items;
    for (const QString& field : state.keys()) {
        if (hasField(field) && state[field].isString()) {
            const QString resource = field.section('/', 1);
            items << resource + '=' + amountText(resource, state[field].toString().toLongLong());
        }
    }
    return items.join(',');
}

QString PolicyKey::wordsFor(const QJsonObject& state) const
{
    const QString text = textIn(state);
    return type == Type::Time ? spanInWords(secondsIn(text).value_or(0)) : text;
}

QString PolicyKey::assignmentOf(const QJsonObject& fields) const
{
    // How sacctmgr is told to go back to the default.
    QString none = fallback.isEmpty() ? "-1" : fallback;
    if (type == Type::Names && name != u"Flags") {
        none.clear();
    }
    QStringList items;
    for (const QString& field : fields.keys()) {
        if (hasField(field)) {
            const QString resource = field.section('/', 1);
            items << (resource.isEmpty() ? QString() : resource + '=') + fields[field].toString(none);
        }
    }
    return items.isEmpty() ? QString() : name + '=' + items.join(',');
}

QJsonObject fieldsTyped(const QList<PolicyKey>& keys, const ActionValues& values, const QJsonObject& now)
{
    QVariantMap fields;
    for (const PolicyKey& key : keys) {
        if (const QString typed = values.value(key.inputName()); !typed.isEmpty()) {
            fields.insert(key.fieldsTypedAs(typed, now).toVariantMap());
        }
    }
    return QJsonObject::fromVariantMap(fields);
}

} // namespace hpcdeck::slurm
