#pragma once

#include "services/slurm/query.h"

#include <QHash>

namespace hpcdeck::slurm::queries {

// What one user has asked of the controller since it started, or since `sdiag --reset`.
struct UserRequests {
    QString user;
    qint64 count = 0;
    double seconds = 0; // That the controller spent on them.
};

// What `sdiag` tells of the controller.
struct Statistics {
    qint64 time = 0; // Seconds since the epoch.
    // By sdiag's own names, after "main: " or "backfill: " for those of a scheduler. Cycles are in
    // microseconds.
    QHash<QByteArray, qint64> figures;
    QList<UserRequests> users;

    qint64 operator[](const char* name) const { return figures.value(name); }
    // The messages that wait for slurmdbd.
    qint64 accountingQueue() const { return figures.value("DBD Agent queue size"); }
    // It changes whenever a job comes or goes.
    qint64 activity() const;
};

// It has one row.
const QueryOf<Statistics>& statistics();
Statistics parseStatistics(QByteArrayView report);

} // namespace hpcdeck::slurm::queries
