#pragma once

#include "models/tables/table.h"

// What a filter's text can be, as far as one table can tell.
namespace hpcdeck::tables {

// Those that the table knows, and those that its rows have, in the order of counting.
QStringList valuesOf(const Table& table, const QString& facet);

// Whole filters that complete the last term of this one.
QStringList completionsOf(const QString& filter, const Table& table);

} // namespace hpcdeck::tables
