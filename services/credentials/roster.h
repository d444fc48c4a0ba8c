#pragma once

#include "services/credentials/people.h"

namespace hpcdeck::credentials {

constexpr qsizetype mostPeopleInRoster = 1000;

// The people of a table as a spreadsheet saves it, with the columns name, key and account. Throws, naming the
// row, unless every row is sound. The requests name no cluster yet.
QList<PersonRequest> parseRoster(const QString& text, const QString& fileName);
QList<PersonRequest> readRoster(const QString& path);

} // namespace hpcdeck::credentials
