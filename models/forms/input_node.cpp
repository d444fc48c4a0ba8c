#include "models/forms/input_node.h"

#include "services/catalog/values.h"

namespace hpcdeck::forms {

QJsonValue InputNode::container() const
{
    if (isStructure(shown())) {
        return shown();
    }
    if (!type().isIndexed()) {
        return QJsonObject();
    }
    QJsonArray nulls;
    while (type().kind == catalog::Type::Kind::Tuple && nulls.size() < std::ssize(type().members)) {
        nulls << QJsonValue();
    }
    return nulls;
}

InputNode InputNode::below(const QString& key) const
{
    const catalog::Type& member = type().at(key);
    const QJsonValue inherited = catalog::valueAt(own.isUndefined() ? fallback : QJsonValue(), {key});
    const bool isMember = !member.name.isEmpty();
    return {.place = place.below(key),
            .own = catalog::valueAt(own, {key}),
            .fallback = inherited.isUndefined() ? member.defaultValue : inherited,
            .required = isMember && !member.optional && inherited.isUndefined(),
            .isElement = !isMember};
}

QJsonValue InputNode::withValueAt(const catalog::Path& rest, const QJsonValue& value) const
{
    if (rest.isEmpty()) {
        return value;
    }
    InputNode filled = *this;
    filled.own = container();
    QJsonValue member = filled.below(rest.first()).withValueAt(rest.mid(1), value);
    // A tuple's members keep their places.
    if (member.isUndefined() && type().kind == catalog::Type::Kind::Tuple) {
        member = QJsonValue::Null;
    }
    return catalog::withValueAt(filled.own, {rest.first()}, member);
}

QJsonValue InputNode::emptyValue() const
{
    if (type().isKeyed()) {
        return QJsonObject();
    }
    if (type().isIndexed()) {
        return QJsonArray();
    }
    return "";
}

QJsonValue InputNode::clearedValue() const
{
    return isElement ? emptyValue() : QJsonValue::Undefined;
}

} // namespace hpcdeck::forms
