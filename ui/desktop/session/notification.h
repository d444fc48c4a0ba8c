#pragma once

#include <QString>

namespace hpcdeck::desktop {

// Shows it through the desktop's notification service, where there is one.
void notifyDesktop(const QString& title, const QString& text);

} // namespace hpcdeck::desktop
