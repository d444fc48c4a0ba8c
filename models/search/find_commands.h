#pragma once

#include "models/search/match.h"

namespace hpcdeck::search {

// Clusters, views, ready-made filters, actions on a cluster, and general places. What follows a view's name
// is its filter.
QList<Match> findCommands(const QString& text, const Scope& scope);

} // namespace hpcdeck::search
