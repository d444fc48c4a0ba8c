#pragma once

#include "services/core/progress.h"
#include "services/store/services.h"

namespace hpcdeck::maintenance {

struct CopyRequest {
    QString cluster;
    QString source; // One of the two is NODES:PATH, where the nodes are a host list or "head".
    QString target;
};

// Copies a file or a folder, as `scp -r` would. What several nodes have goes into a folder for each. From a
// node it takes files and folders alone, and only under the name that was asked for. Throws unless all has
// arrived, and returns the bytes that it has moved.
qint64 copy(const CopyRequest& request, Services& services, Progress& progress);

} // namespace hpcdeck::maintenance
