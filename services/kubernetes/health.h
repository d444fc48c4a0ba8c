#pragma once

#include "services/core/finding.h"
#include "services/kubernetes/components.h"

// What is wrong in a namespace. `cluster` is the name by which the advice calls it.
namespace hpcdeck::kubernetes {

QList<Finding> findingsOnPods(const Contents& contents, const QString& cluster);
QList<Finding> findingsOnVolumes(const Contents& contents);
// Of cert-manager's.
QList<Finding> findingsOnCertificates(const QJsonArray& certificates);
// The load balancers that anyone on the internet can reach, but for those that ask for a login.
QList<Finding> findingsOnExposure(const Contents& contents, const QStringList& withLogin,
                                  const QString& advice);

} // namespace hpcdeck::kubernetes
