#pragma once

#include "services/slurm/slurm.h"

#include <deque>
#include <future>
#include <mutex>

namespace hpcdeck::fleet {

// The work of other threads that waits for its turn on a watch's connection.
class ActionQueue {
public:
    using Use = std::function<void(slurm::Slurm&)>;

    struct Request {
        Use use;
        std::promise<void> done;
    };

    void add(const std::shared_ptr<Request>& request);
    // True where it had not begun, and now never will.
    bool withdraw(const std::shared_ptr<Request>& request);
    bool isEmpty() const;

    // For the thread that owns the connection.
    void serve(slurm::Slurm& slurm);
    void refuse(const Error& why);

private:
    // Null where there is none.
    std::shared_ptr<Request> takeNext();

    mutable std::mutex m_mutex;
    std::deque<std::shared_ptr<Request>> m_waiting;
};

} // namespace hpcdeck::fleet
