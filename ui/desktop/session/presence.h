#pragma once

#include "models/fleet/watches.h"

#include <QWidget>

namespace hpcdeck::desktop {

// Tells the watches whether the window can be seen, and when the operator uses it. It lives as long as the
// window.
void followPresence(QWidget& window, fleet::Watches& watches);

} // namespace hpcdeck::desktop
