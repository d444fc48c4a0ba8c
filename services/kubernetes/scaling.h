#pragma once

#include "services/kubernetes/components.h"

// Stopping all Deployments and StatefulSets of a Helm release, and starting them again. Each notes its own
// size, so both can be repeated, from any machine.
namespace hpcdeck::kubernetes {

// The names of the namespace's Jobs that have a pod at work.
QStringList runningJobsIn(const Contents& contents);
void scaleToNothing(const QString& release, const Kubectl& kubectl);
void scaleBack(const QString& release, const Kubectl& kubectl);
// The components of the release that have more pods than they want, or fewer that are ready.
QList<Component> unsettledComponents(const QString& release, const Kubectl& kubectl);

} // namespace hpcdeck::kubernetes
