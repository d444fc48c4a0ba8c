#pragma once

#include "models/tables/table.h"

// A table's rows as text. None of it can act on what reads it: no escape reaches a terminal, and no formula a
// spreadsheet.
namespace hpcdeck::tables {

// The rows' values unaltered.
QByteArray toJsonText(const Table& table, const QList<int>& rows);
// The same, handed over in pieces.
void writeJsonText(const Table& table, const QList<int>& rows,
                   const std::function<void(const QByteArray&)>& write);
QByteArray toJsonText(const QJsonObject& object);
// The same fields as the JSON.
QByteArray toCsv(const Table& table, const QList<int>& rows);
QString csvField(const QJsonValue& value);
// The cells as shown: in aligned columns, or separated by tabs.
QByteArray toPlainText(const Table& table, const QList<int>& rows, bool aligned);

QList<int> allRows(const Table& table);

} // namespace hpcdeck::tables
