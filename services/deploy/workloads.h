#pragma once

#include "services/deploy/operation.h"

// Stopping and starting a cluster that runs in Kubernetes. Its volumes and addresses stay.
namespace hpcdeck::deploy {

// For a review.
QStringList warningOfKubernetesJobs(const QString& way, const Operation& operation);
// Returns once the namespace has no running Job. They are waited for, unless `way` is kill.
void endKubernetesJobs(const QString& way, const Operation& operation);
// These return once all pods are gone, and once all are ready. Both can be repeated.
void stopWorkloads(const Operation& operation);
void startWorkloads(const Operation& operation);

} // namespace hpcdeck::deploy
