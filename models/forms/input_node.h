#pragma once

#include "services/catalog/secrecy.h"

namespace hpcdeck::forms {

// A place in an input, with what it holds and what it would hold if left alone.
struct InputNode {
    catalog::Place place;
    QJsonValue own;
    QJsonValue fallback;
    bool required = false;
    bool nullable = true;
    bool isElement = false;

    const catalog::Type& type() const { return *place.type; }
    QString id() const { return place.path.join('.'); }
    QJsonValue shown() const { return own.isUndefined() ? fallback : own; }

    // What editing a member starts from.
    QJsonValue container() const;
    InputNode below(const QString& key) const;
    // Its value, with `value` at the path below it.
    QJsonValue withValueAt(const catalog::Path& rest, const QJsonValue& value) const;
    QJsonValue emptyValue() const;
    // What clearing its editor leaves: an element stays, and anything else is unset.
    QJsonValue clearedValue() const;
};

inline bool isStructure(const QJsonValue& value)
{
    return value.isObject() || value.isArray();
}

inline bool isAbsent(const QJsonValue& value)
{
    return value.isUndefined() || value.isNull();
}

} // namespace hpcdeck::forms
