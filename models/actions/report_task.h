#pragma once

#include "models/fleet/fleet.h"

namespace hpcdeck::actions {

// Asks for the period and the file, and writes the report of that cluster or of all.
tasks::Task* writeReport(fleet::Fleet& fleet, const QString& name);

} // namespace hpcdeck::actions
