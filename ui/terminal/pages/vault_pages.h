#pragma once

#include "ui/terminal/page.h"

namespace hpcdeck::terminal {

// A folder of Vault, by its paths alone. No page asks for a value, so none can show one.
Page* makeVaultPage(Deck& deck, const QString& folder);
Page* makeAccountsPage(Deck& deck);

} // namespace hpcdeck::terminal
