#pragma once

#include <QIcon>

namespace hpcdeck::desktop {

// One of Google's Material Icons, by its name, in the theme's colours. Null where that font is not installed.
QIcon iconCalled(const QString& name);
// For a tab, a place or a button with that title. Null where it has none.
QIcon iconFor(const QString& title);

} // namespace hpcdeck::desktop
