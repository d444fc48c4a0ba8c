#include "models/fleet/action_queue.h"

namespace hpcdeck::fleet {

void ActionQueue::serve(slurm::Slurm& slurm)
{
    while (const std::shared_ptr<QueuedAction> request = takeNext()) {
        try {
            request->use(slurm);
            request->done.set_value();
        } catch (const Error&) {
            request->done.set_exception(std::current_exception());
        }
    }
}

void ActionQueue::refuse(const Error& why)
{
    while (const std::shared_ptr<QueuedAction> request = takeNext()) {
        request->done.set_exception(std::make_exception_ptr(why));
    }
}

} // namespace hpcdeck::fleet
