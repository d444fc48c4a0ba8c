#pragma once

#include "services/workflows/operation.h"

// A killed `tofu` may have made cloud resources that its state never heard of. They are billed, and no plan would remove them.
namespace hpcdeck {

bool isInCloud(const QString& address);
// Whether it has anything that outlives this machine.
bool isBilled(const Cluster& cluster);

// Of the resources whose creation began, with their ids: those that exist in a cloud and that the state lacks.
QJsonObject straysAmong(const QJsonObject& begun, const QStringList& inState);
// Each stray, with how to import or delete it.
QStringList describeStrays(const Cluster& cluster);

// Brings the record's strays up to date.
void findStrays(Operation& operation);
// Throws while there are any, unless the operator says that they have deleted them.
void requireNoStrays(Operation& operation);

} // namespace hpcdeck
