#pragma once

#include "ui/terminal/page.h"

namespace hpcdeck::terminal {

// All clusters; where there is none, the three ways to get one.
Page* makeFleetPage(Deck& deck);

} // namespace hpcdeck::terminal
