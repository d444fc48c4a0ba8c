#pragma once

#include "tests/support/ovh_stand_in.h"

namespace hpcdeck {

// Of the cluster c, with one compute node, for the account prod.
Command createOnOvh();
void requireDestroyLeavesNothing(const OvhStandIn& cloud);

enum class Interruption { Stop, Kill, ServerError };

// A row for each kind of resource, with the call that orders one.
void addOrderRows();
// Interrupts a create once the cloud has carried out the row's call, and before it has answered. The cluster
// must then recover, run a job, and be destroyed, with nothing billed twice or left over.
void interruptAndRecover(Interruption how);

} // namespace hpcdeck
