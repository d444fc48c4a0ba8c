#pragma once

#include "services/store/cluster.h"

namespace hpcdeck {

// Copies what a plan says the cluster will be into its record: its Vault entries, nodes, id and rotation marker.
// A script may compute any of these, so the plan is the only place that knows. It takes nothing secret.
void learnFromPlan(const QJsonObject& plan, Cluster& cluster);

// The head's resource, in each provider's module.
bool isHead(const QString& address);
// The node that a compute resource's address names; empty for any other.
QString computeNodeIn(const QString& address);

} // namespace hpcdeck
