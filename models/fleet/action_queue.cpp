#include "models/fleet/action_queue.h"

namespace hpcdeck::fleet {

void ActionQueue::add(const std::shared_ptr<Request>& request)
{
    const std::scoped_lock lock(m_mutex);
    m_waiting.push_back(request);
}

bool ActionQueue::withdraw(const std::shared_ptr<Request>& request)
{
    const std::scoped_lock lock(m_mutex);
    return std::erase(m_waiting, request) > 0;
}

bool ActionQueue::isEmpty() const
{
    const std::scoped_lock lock(m_mutex);
    return m_waiting.empty();
}

std::shared_ptr<ActionQueue::Request> ActionQueue::takeNext()
{
    const std::scoped_lock lock(m_mutex);
    if (m_waiting.empty()) {
        return nullptr;
    }
    std::shared_ptr<Request> next = m_waiting.front();
    m_waiting.pop_front();
    return next;
}

void ActionQueue::serve(slurm::Slurm& slurm)
{
    while (const std::shared_ptr<Request> request = takeNext()) {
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
    while (const std::shared_ptr<Request> request = takeNext()) {
        request->done.set_exception(std::make_exception_ptr(why));
    }
}

} // namespace hpcdeck::fleet
