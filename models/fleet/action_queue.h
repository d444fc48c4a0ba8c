#pragma once

#include "models/fleet/waiting_list.h"
#include "services/slurm/slurm.h"

#include <future>

namespace hpcdeck::fleet {

struct QueuedAction {
    using Use = std::function<void(slurm::Slurm&)>;

    Use use;
    std::promise<void> done;
};

// The work of other threads that waits for its turn on a watch's connection.
class ActionQueue : public WaitingList<QueuedAction> {
public:
    // For the thread that owns the connection.
    void serve(slurm::Slurm& slurm);
    void refuse(const Error& why);
};

} // namespace hpcdeck::fleet
