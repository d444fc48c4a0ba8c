#pragma once

#include "models/fleet/fleet.h"
#include "services/slurm/actions/action.h"
#include "services/workflows/attach.h"
#include "services/workflows/change.h"
#include "services/workflows/create.h"

// The tasks that an operator can start from a screen. One that conflicts with an earlier task is queued.
namespace hpcdeck::actions {

// The subjects of tasks that are about no one cluster.
constexpr auto wholeFleet = ":fleet";
constexpr auto wholeVault = ":vault";
constexpr auto allAccounts = ":accounts";

// The draft with that key is discarded once the cluster is made.
tasks::Task* create(fleet::Fleet& fleet, const workflows::CreateRequest& request, const QString& draft);
tasks::Task* attach(fleet::Fleet& fleet, const workflows::AttachRequest& request);
tasks::Task* adopt(fleet::Fleet& fleet, const QString& name, const QString& folder);
tasks::Task* change(fleet::Fleet& fleet, const workflows::ChangeRequest& request);
tasks::Task* replaceNode(fleet::Fleet& fleet, const QString& name, const QString& node);
// A click on a button that names the deed is agreement enough. Any other way to it asks first.
enum class Agreement { Given, ToAsk };

tasks::Task* recover(fleet::Fleet& fleet, const QString& name, Agreement agreement);
tasks::Task* upgrade(fleet::Fleet& fleet, const QString& name);
tasks::Task* stop(fleet::Fleet& fleet, const QString& name);
tasks::Task* start(fleet::Fleet& fleet, const QString& name, Agreement agreement);
tasks::Task* findDrift(fleet::Fleet& fleet, const QString& name);
tasks::Task* destroy(fleet::Fleet& fleet, const QString& name);
tasks::Task* detach(fleet::Fleet& fleet, const QString& name);
tasks::Task* checkNodes(fleet::Fleet& fleet, const QString& name);
tasks::Task* checkVault(fleet::Fleet& fleet, bool tryLogins);
// What is typed comes before what the file holds. It is then tested, where hpcdeck speaks that cloud's API.
tasks::Task* saveAccount(fleet::Fleet& fleet, const QString& cloud, const QString& name, const QString& file,
                         vault::SecretValues typed);
// By CLOUD/NAME.
tasks::Task* removeAccount(fleet::Fleet& fleet, const QString& key);

} // namespace hpcdeck::actions
