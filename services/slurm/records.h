#pragma once

#include <QByteArrayView>
#include <QList>
#include <QString>

#include <functional>
#include <string_view>

// The Key=Value text of `scontrol show`, which quotes nothing.
namespace hpcdeck {

// Cuts the text into records, each starting with `firstKey`=. Throws where it is something else, or cut off.
QList<QByteArrayView> splitRecords(QByteArrayView text, std::string_view firstKey);

// Calls `visit` for each field. A value runs to the next key on its line; that of a free-text key such as Reason
// takes the rest of the line, and the lines that continue it, as they are.
void forEachField(QByteArrayView record, const std::function<void(std::string_view key, std::string_view value)>& visit);

// All fields that have a value, for showing.
QList<std::pair<QString, QString>> fieldsOf(QByteArrayView record);

// Null for Slurm's ways of saying "none".
QString textOf(std::string_view value);

} // namespace hpcdeck
