#pragma once

#include "services/store/cluster.h"

// Reading what `tofu show -json` says of a plan. Nothing secret is taken from it.
namespace hpcdeck::deploy {

// Copies what a plan says the cluster will be into its record: its Vault entries, nodes, id and rotation
// marker. A script may compute any of these, so the plan is the only place that knows.
void learnFromPlan(const QJsonObject& plan, Cluster& cluster);

// The changes of the resources that will exist; only of those below a module call, if one is named.
QList<QJsonValue> plannedResources(const QJsonObject& plan, const QString& call = {});
// A call's credentials_version; empty where its module has none.
QString markerIn(const QJsonObject& plan, const QString& call);
// Finds the consumer's and the admin's entry among all that the module writes. Throws where it cannot tell.
void learnEntries(const QJsonObject& plan, Cluster& cluster);

} // namespace hpcdeck::deploy
