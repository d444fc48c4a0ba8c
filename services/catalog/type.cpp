#include "services/catalog/type.h"

#include "services/catalog/hcl.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

namespace hpcdeck::catalog {
namespace {

Type memberOf(const QString& item)
{
    const hcl::Attribute member = hcl::member(item);
    Type type = Type::parse(member.expression);
    type.name = member.name;
    return type;
}

} // namespace

Type Type::parse(const QString& expression)
{
    static const QRegularExpression call(R"re(\A\s*"?(\w*)"?\s*(\(.*\))?\s*\z)re",
                                         QRegularExpression::DotMatchesEverythingOption);
    static const QStringList names{"any", "string", "number", "bool",  "list",
                                   "set", "map",    "tuple",  "object"};
    const QRegularExpressionMatch match = call.match(expression);
    const QString word = match.captured(1);
    const QStringList arguments = match.capturedLength(2) > 0 ? hcl::items(match.captured(2)) : QStringList();
    if (word == "optional" || (word.isEmpty() && !arguments.isEmpty())) {
        Type type = parse(arguments.value(0));
        type.optional = word == "optional";
        type.defaultText = arguments.value(1);
        const QJsonArray json = QJsonDocument::fromJson('[' + type.defaultText.toUtf8() + ']').array();
        type.defaultValue = type.defaultText.contains("${") ? QJsonValue(QJsonValue::Undefined) : json.at(0);
        return type;
    }
    Type type{static_cast<Kind>(std::max<qsizetype>(names.indexOf(word), 0))};
    if (type.isCollection()) {
        type.members = {parse(arguments.value(0))};
    } else if ((type.kind == Kind::Tuple || type.kind == Kind::Object) && !arguments.isEmpty()) {
        for (const QString& item : hcl::items(arguments.first())) {
            if (type.kind == Kind::Object) {
                type.members.push_back(memberOf(item));
            } else {
                type.members.push_back(parse(item));
                type.members.back().name = QString::number(type.members.size() - 1);
            }
        }
    }
    return type;
}

const Type& Type::at(const QString& key) const
{
    static const Type any;
    const auto found = std::find_if(members.begin(), members.end(),
                                    [&](const Type& member) { return isCollection() || member.name == key; });
    return found == members.end() ? any : *found;
}

QString Type::title() const
{
    static const QStringList names{"value", "text", "number", "flag",  "list",
                                   "set",   "map",  "tuple",  "object"};
    const QString& own = names[static_cast<int>(kind)];
    return isCollection() ? own + " of " + names[static_cast<int>(members.front().kind)] + 's' : own;
}

QJsonValue valueAt(const QJsonValue& value, const Path& path)
{
    QJsonValue inner = value;
    for (const QString& key : path) {
        inner = inner.isArray() ? std::as_const(inner)[key.toInt()] : std::as_const(inner)[key];
    }
    return inner;
}

QStringList keysOf(const QJsonValue& value)
{
    QStringList keys = value.toObject().keys();
    for (qsizetype index = 0, size = value.toArray().size(); index < size; ++index) {
        keys << QString::number(index);
    }
    return keys;
}

QJsonValue withValueAt(const QJsonValue& value, const Path& path, const QJsonValue& inner)
{
    if (path.isEmpty()) {
        return inner;
    }
    const QJsonValue below = withValueAt(valueAt(value, {path.first()}), path.mid(1), inner);
    if (!value.isArray()) {
        QJsonObject object = value.toObject();
        object.insert(path.first(), below);
        return object;
    }
    QJsonArray array = value.toArray();
    const int index = path.first().toInt();
    if (index < array.size() && below.isUndefined()) {
        array.removeAt(index);
    } else if (index < array.size()) {
        array.replace(index, below);
    } else if (!below.isUndefined()) {
        array << below;
    }
    return array;
}

} // namespace hpcdeck::catalog
