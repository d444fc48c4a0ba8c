#pragma once

#include "models/fleet/fleet.h"

// The tasks that only what a catalog entry has made can have.
namespace hpcdeck::actions {

tasks::Task* showSetUp(fleet::Fleet& fleet, const QString& name);
tasks::Task* showLogOfComponent(fleet::Fleet& fleet, const QString& name, const QString& component);
// It asks which.
tasks::Task* renewSecret(fleet::Fleet& fleet, const QString& name);

} // namespace hpcdeck::actions
