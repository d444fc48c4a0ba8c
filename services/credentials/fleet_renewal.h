#pragma once

#include "services/credentials/rotate.h"

namespace hpcdeck::credentials {

// One credential of one cluster.
struct Renewal {
    QString cluster;
    Renewed renewed;
    std::optional<Error> failure;
};

// A request for each cluster that has any of those credentials. With `onlyDue`, for those past their maximum
// age.
QList<RotateRequest> renewalsOf(const QList<Cluster>& clusters, const QStringList& what, bool onlyDue);
// Asks once, then renews a few clusters at a time. One failure stops no other.
QList<Renewal> rotateFleet(const QList<RotateRequest>& requests, Services& services, Progress& progress);

} // namespace hpcdeck::credentials
