#pragma once

#include "models/live/fleet.h"

namespace hpcdeck {

// Opens the desktop's terminal on `hpcdeck ssh CLUSTER` with these flags. Where there is none, the cluster's page says so.
void openTerminal(Fleet& fleet, const QString& cluster, const QStringList& flags);

} // namespace hpcdeck
