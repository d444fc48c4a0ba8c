#pragma once

#include <QDateTime>
#include <QJsonArray>
#include <QJsonObject>

// Turns a struct into JSON and back from one list of its fields:
//
//     void fields(auto& field) { field("name", name); field("port", port); }
//
// A key that the JSON lacks leaves its field as it is, so a new field needs no migration.
namespace hpcdeck {

template <typename Value>
concept RecordList = std::is_same_v<Value, QList<typename Value::value_type>>;

// An enum is stored by its name, and has a `namesOf` beside it that lists them in order.
template <typename Value>
QJsonValue toJson(const Value& value)
{
    if constexpr (std::is_same_v<Value, QStringList>) {
        return QJsonArray::fromStringList(value);
    } else if constexpr (std::is_same_v<Value, QDateTime>) {
        return value.toUTC().toString(Qt::ISODate);
    } else if constexpr (std::is_enum_v<Value>) {
        return namesOf(value).value(static_cast<int>(value));
    } else if constexpr (RecordList<Value>) {
        QJsonArray array;
        for (const auto& item : value) {
            array << toJson(item);
        }
        return array;
    } else if constexpr (std::is_constructible_v<QJsonValue, Value>) {
        return value;
    } else {
        QJsonObject object;
        auto write = [&](const char* key, const auto& field) { object[key] = toJson(field); };
        Value(value).fields(write);
        return object;
    }
}

template <typename Value>
void fromJson(const QJsonValue& json, Value& value)
{
    if (json.isUndefined()) {
        return;
    }
    if constexpr (std::is_same_v<Value, QJsonObject>) {
        value = json.toObject();
    } else if constexpr (std::is_same_v<Value, QDateTime>) {
        value = QDateTime::fromString(json.toString(), Qt::ISODate);
    } else if constexpr (std::is_same_v<Value, QStringList> || std::is_constructible_v<QJsonValue, Value>) {
        value = json.toVariant().value<Value>();
    } else if constexpr (std::is_enum_v<Value>) {
        value = static_cast<Value>(std::max<qsizetype>(namesOf(value).indexOf(json.toString()), 0));
    } else if constexpr (RecordList<Value>) {
        value.clear();
        for (const QJsonValue item : json.toArray()) {
            fromJson(item, value.emplace_back());
        }
    } else {
        auto read = [&](const char* key, auto& field) { fromJson(json[key], field); };
        value.fields(read);
    }
}

} // namespace hpcdeck
