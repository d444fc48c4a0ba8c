#pragma once

#include "models/fleet/fleet.h"

#include <QWidget>

namespace hpcdeck::desktop {

QWidget* makeSettingsPage(fleet::Fleet& fleet);

} // namespace hpcdeck::desktop
