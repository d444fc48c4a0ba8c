#pragma once

#include "services/deploy/operation.h"

// A killed `tofu` may have made cloud resources that its state never heard of. They are billed, and no plan
// would remove them.
namespace hpcdeck::deploy {

// Of the resources whose creation began, with their ids: those that exist in a cloud and that the state
// lacks.
QJsonObject leftoversAmong(const QJsonObject& begun, const QStringList& inState);
// How to import or delete one of them, and each.
QString describeLeftover(const Cluster& cluster, const QString& address);
QStringList describeLeftovers(const Cluster& cluster);

// Brings the record's list of them up to date.
void findLeftovers(Operation& operation);
// Throws while there are any, unless the operator says that they have deleted them.
void requireLeftoversDeleted(Operation& operation);

} // namespace hpcdeck::deploy
