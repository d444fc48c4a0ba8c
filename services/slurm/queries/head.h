#pragma once

#include "services/slurm/snapshot.h"

#include <QMap>

namespace hpcdeck::slurm::queries {

// What only the head of a cluster that hpcdeck has made can tell. It takes sudo there.

struct Disk {
    QString use; // "home", or "state" for that of the controller.
    qint64 usedMb = 0;
    qint64 freeMb = 0; // For those who are not root.
    qint64 usedInodes = 0;
    qint64 freeInodes = 0;
};

// What hpc-power has last said. Amounts are for this month of UTC.
struct PowerSaving {
    struct Group {
        double perHour = 0;
        int startSeconds = 0; // 0 before the first start.
    };

    qint64 silentFor = 0;      // Seconds since it said so.
    qint64 cloudSilentFor = 0; // And, by then, since the cloud had answered it.
    QString cloudFault;
    QMap<QString, QString> troubles; // By node.
    QString currency;
    std::optional<double> budget;
    double spent = 0;
    double saved = 0;
    std::optional<double> forecast;
    double nodeHours = 0;
    std::optional<double> perHour; // Now.
    QHash<QString, Group> groups;
};

struct Head {
    QList<Disk> disks;
    QStringList outdatedNodes;        // They have missed a change of keys or users.
    QString stateFault;               // Why the controller could not write down a new job.
    qint64 revision = 0;              // Of the deployment's folder that was last applied.
    std::optional<PowerSaving> power; // Where it has elastic nodes.
};

// The jobs that the controller remembers, and the most that it will.
struct JobRoom {
    qint64 jobs = 0;
    qint64 most = 0;
};

const QueryOf<Head>& head();
const QueryOf<JobRoom>& jobRoom();
// Empty where the head was not asked, or has no elastic nodes.
std::optional<PowerSaving> powerSavingIn(const Snapshot& snapshot);

} // namespace hpcdeck::slurm::queries
