#pragma once

#include "services/catalog/module.h"
#include "services/core/finding.h"
#include "services/store/services.h"

// This machine as the place of a cluster. It is no cloud: each node is a set of unprivileged namespaces.
namespace hpcdeck::local {

// Whether that is the provider's name for this machine.
bool isLocal(const QString& provider);

QString builtInLauncher();
bool hasImage();
// What `doctor` says of it.
QList<Finding> checkMachine();
bool runsNodesOf(const catalog::Module& module);
// Throws where no cluster can run here.
void requireUsable();

// The inputs that hpcdeck fills in for a new cluster, unless the operator has.
QJsonObject suppliedInputs(Services& services);
// Throws for a value that the module accepts, and that cannot work here and now.
void checkInputs(const QJsonObject& values, const Cluster& cluster);
// The inputs that keep the nodes' files in that folder, wherever the deployment is.
QJsonObject inputsForNodesIn(const QString& folder);

// Each folder in it is the /home of a cluster that was destroyed.
QString keptHomesFolder();
void removeKeptHome(const QString& folder, const Progress& progress);

} // namespace hpcdeck::local
