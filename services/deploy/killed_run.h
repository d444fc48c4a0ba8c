#pragma once

#include "services/deploy/operation.h"

// What a killed `tofu` had begun to make in a cloud, by its own events. `Leftovers` is the one to ask.
namespace hpcdeck::deploy {

// Of the resources whose creation began, with their ids: those that exist in a cloud and that the state
// lacks. Those of the `importedTypes` count wherever they exist.
QJsonObject leftoversAmong(const QJsonObject& begun, const QStringList& inState,
                           const QStringList& importedTypes = {});
// Brings the record's list of them up to date.
void noteKilledRun(Operation& operation);
// How to import or delete one of them, and each.
QString describeLeftover(const Cluster& cluster, const QString& address);
QStringList describeLeftovers(const Cluster& cluster);

} // namespace hpcdeck::deploy
