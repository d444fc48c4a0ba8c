#pragma once

#include "services/core/progress.h"
#include "services/store/services.h"

namespace hpcdeck::maintenance {

struct RestartRequest {
    QString cluster;
    QString service;   // slurmd, munge or slurmctld
    QStringList nodes; // The head, where there is none.
};

// What it will do, with the exact command. Throws where the request is wrong.
Question reviewOf(const RestartRequest& request);
// Throws unless the service runs afterwards on every node.
void restart(const RestartRequest& request, Services& services, Progress& progress);

} // namespace hpcdeck::maintenance
