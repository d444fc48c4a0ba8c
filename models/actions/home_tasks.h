#pragma once

#include "models/fleet/fleet.h"

// The tasks about a cluster's volume.
namespace hpcdeck::actions {

tasks::Task* moveHome(fleet::Fleet& fleet, const QString& name);
tasks::Task* destroyKeepingHome(fleet::Fleet& fleet, const QString& name);
// Lists them, and offers to take one up or to delete it.
tasks::Task* manageKeptHomes(fleet::Fleet& fleet);

} // namespace hpcdeck::actions
