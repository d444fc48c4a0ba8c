#pragma once

#include "models/live/fleet.h"
#include "services/slurm/actions.h"
#include "services/workflows/attach.h"
#include "services/workflows/change.h"
#include "services/workflows/create.h"
#include "services/workflows/handover.h"

// What an operator can set going from a screen. Each starts a task on the fleet, and is null where one already runs there.
namespace hpcdeck::errands {

// The subjects of tasks that are about no one cluster.
constexpr auto wholeFleet = ":fleet";
constexpr auto wholeVault = ":vault";
constexpr auto allAccounts = ":accounts";

// The draft with that key is discarded once the cluster is made.
Task* create(Fleet& fleet, const CreateRequest& request, const QString& draft);
Task* attach(Fleet& fleet, const AttachRequest& request);
Task* adopt(Fleet& fleet, const QString& name, const QString& folder);
Task* change(Fleet& fleet, const ChangeRequest& request);
Task* replaceNode(Fleet& fleet, const QString& name, const QString& node);
// Unless it is to `ask`, the call is the request: a renewal refuses any plan but its own. Revoking is always asked about.
Task* renew(Fleet& fleet, const QString& name, bool revoke = false, bool ask = false);
Task* renewDue(Fleet& fleet);
Task* recover(Fleet& fleet, const QString& name);
Task* findDrift(Fleet& fleet, const QString& name);
Task* destroy(Fleet& fleet, const QString& name);
Task* detach(Fleet& fleet, const QString& name);
// The action is made inside the task, so that what is wrong with it shows there.
Task* act(Fleet& fleet, const QString& name, const std::function<Action()>& action);
Task* checkNodes(Fleet& fleet, const QString& name);
Task* checkVault(Fleet& fleet, bool tryLogins);
// What is typed comes before what the file holds.
Task* saveAccount(Fleet& fleet, const QString& cloud, const QString& name, const QString& file, SecretValues typed);
// By CLOUD/NAME.
Task* removeAccount(Fleet& fleet, const QString& key);
// `deliver` is called on the task's thread.
Task* giveSecret(Fleet& fleet, const QString& name, Gift gift, const std::function<void(Secret)>& deliver);

} // namespace hpcdeck::errands
