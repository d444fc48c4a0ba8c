#pragma once

#include "models/fleet/fleet.h"

namespace hpcdeck::actions {

// The tasks of the People page. Each asks for what it lacks.

tasks::Task* addUser(fleet::Fleet& fleet, const QString& name);
tasks::Task* importUsers(fleet::Fleet& fleet, const QString& name);
// Those of their default account.
tasks::Task* editLimitsOfUser(fleet::Fleet& fleet, const QString& name, const QString& user);
tasks::Task* addUserToAccount(fleet::Fleet& fleet, const QString& name, const QString& user);
tasks::Task* renewUser(fleet::Fleet& fleet, const QString& name, const QString& user);
tasks::Task* showHandover(fleet::Fleet& fleet, const QString& name, const QString& user);
tasks::Task* suspendUser(fleet::Fleet& fleet, const QString& name, const QString& user);
tasks::Task* resumeUser(fleet::Fleet& fleet, const QString& name, const QString& user);
tasks::Task* removeUser(fleet::Fleet& fleet, const QString& name, const QString& user);

} // namespace hpcdeck::actions
