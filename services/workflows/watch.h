#pragma once

#include "services/core/progress.h"
#include "services/store/services.h"

namespace hpcdeck::workflows {

struct WatchRequest {
    bool once = false;
    std::chrono::seconds interval{60};
};

// Looks at every cluster until it is cancelled: keeps their history, does their upkeep, and sends alerts. Its
// log is the output of `progress`, which any thread may be given. Returns whether every alert has been sent.
bool watch(const WatchRequest& request, Services& services, Progress& progress);

} // namespace hpcdeck::workflows
