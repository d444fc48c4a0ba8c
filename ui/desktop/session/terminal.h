#pragma once

#include "models/fleet/fleet.h"

namespace hpcdeck::desktop {

// Opens the desktop's terminal on `hpcdeck ssh CLUSTER` with these flags. Where there is none, the cluster's
// page says so.
void openTerminal(fleet::Fleet& fleet, const QString& cluster, const QStringList& flags);

} // namespace hpcdeck::desktop
