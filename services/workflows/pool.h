#pragma once

#include "services/workflows/act.h"

// Some modules make a node only while an input, its pool, names it. There, switching a node is a change.
namespace hpcdeck::workflows {

bool switchesPool(const ActionRequest& request, const Cluster& cluster);
// Returns the plan's changes.
QList<Change> switchPool(const ActionRequest& request, const Cluster& cluster, bool planOnly,
                         Services& services, Progress& progress);

} // namespace hpcdeck::workflows
