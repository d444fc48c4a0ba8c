#pragma once

#include "models/tables/table_spec.h"
#include "ui/terminal/page.h"

namespace hpcdeck::terminal {

// All clusters; where there is none, the three ways to get one.
Page* makeFleetPage(Deck& deck);
// A table of the registry, with the rows of every cluster.
Page* makeFleetTablePage(Deck& deck, const tables::TableSpec& spec, const QString& filter);

} // namespace hpcdeck::terminal
