#pragma once

#include <QJsonValue>
#include <QStringList>

#include <vector>

namespace hpcdeck::catalog {

// A place in a form's values: an input's name, then keys and indexes.
using Path = QStringList;

// A type constraint as it is written, with its members in order and the defaults of optional().
struct Type {
    enum class Kind { Any, String, Number, Bool, List, Set, Map, Tuple, Object };

    Kind kind = Kind::Any;
    std::vector<Type> members; // A collection has one: its element.

    // As a member of an object.
    QString name;
    bool optional = false;
    QString defaultText;
    QJsonValue defaultValue{QJsonValue::Undefined};

    // What it does not understand is Any: OpenTofu is the judge of a type. Defaults stay text unless they are
    // JSON.
    static Type parse(const QString& expression);

    bool isPrimitive() const { return kind == Kind::String || kind == Kind::Number || kind == Kind::Bool; }
    bool isCollection() const { return kind == Kind::List || kind == Kind::Set || kind == Kind::Map; }
    bool isKeyed() const { return kind == Kind::Map || kind == Kind::Object; }
    bool isIndexed() const { return kind == Kind::List || kind == Kind::Set || kind == Kind::Tuple; }
    // The type below a key or index; Any where it has none.
    const Type& at(const QString& key) const;
    // "list of objects".
    QString title() const;
};

// Undefined where there is nothing.
QJsonValue valueAt(const QJsonValue& value, const Path& path);
// The keys of an object, or the indexes of an array.
QStringList keysOf(const QJsonValue& value);
// `value` with `inner` at the path, where Undefined removes. An index past an array's end appends.
QJsonValue withValueAt(const QJsonValue& value, const Path& path, const QJsonValue& inner);

} // namespace hpcdeck::catalog
