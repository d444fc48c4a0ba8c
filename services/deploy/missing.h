#pragma once

#include "services/deploy/operation.h"

// A folder or a state that is missing does not show that what it described is gone. The operator is asked.
namespace hpcdeck::deploy {

// Why the cluster may live on once this plan has destroyed all that it knows. `plan` is empty where there is
// none.
QStringList doubtsAboutDestroying(const Operation& operation, const std::optional<tofu::Plan>& plan);
// Why a plan may make a second time what exists. It takes the plan as JSON, and the record from before it.
QStringList doubtsAboutApplying(const QJsonObject& plan, const Cluster& cluster);

// Asks where there are doubts, and throws unless the operator agrees. `outcome` is what going on does.
void requireConsentDespite(const QStringList& doubts, const QString& outcome, const Operation& operation);

} // namespace hpcdeck::deploy
