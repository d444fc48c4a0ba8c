#pragma once

#include "models/fleet/fleet.h"

// The tasks that only what a catalog entry has made can have.
namespace hpcdeck::actions {

// It asks which.
tasks::Task* renewSecret(fleet::Fleet& fleet, const QString& name);

} // namespace hpcdeck::actions
