#pragma once

#include "models/live/fleet.h"

#include <QWidget>

namespace hpcdeck {

QWidget* makeSettingsPage(Fleet& fleet);

} // namespace hpcdeck
