#pragma once

#include "models/search/match.h"

namespace hpcdeck::search {

// In one cluster: the nodes, jobs and other rows that the text names, the rows that it matches as a filter,
// and an action on rows, written as "drain n[01-04] bad fan".
QList<Match> findRows(const QString& text, const Scope::Member& cluster);

} // namespace hpcdeck::search
