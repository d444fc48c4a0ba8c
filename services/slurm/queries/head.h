#pragma once

#include "services/slurm/query.h"

namespace hpcdeck::slurm::queries {

// What only the head of a cluster that hpcdeck has made can tell. It takes sudo there.

struct Disk {
    QString use; // "home", or "state" for that of the controller.
    qint64 usedMb = 0;
    qint64 freeMb = 0; // For those who are not root.
    qint64 usedInodes = 0;
    qint64 freeInodes = 0;
};

struct Head {
    QList<Disk> disks;
    QStringList outdatedNodes; // They have missed a change of keys or users.
    QString stateFault;        // Why the controller could not write down a new job.
    qint64 revision = 0;       // Of the deployment's folder that was last applied.
};

// The jobs that the controller remembers, and the most that it will.
struct JobRoom {
    qint64 jobs = 0;
    qint64 most = 0;
};

const QueryOf<Head>& head();
const QueryOf<JobRoom>& jobRoom();

} // namespace hpcdeck::slurm::queries
