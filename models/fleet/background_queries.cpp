#include "models/fleet/background_queries.h"

namespace hpcdeck::fleet {

slurm::Parts BackgroundQueries::ask(const QByteArray& script, Progress& progress)
{
    progress.throwIfCancelled();
    const auto query = std::make_shared<Query>();
    query->script = script;
    std::future<slurm::Parts> answer = query->answer.get_future();
    {
        const std::scoped_lock lock(m_mutex);
        if (m_closed) {
            m_closed->raise();
        }
        m_waiting.add(query);
        m_wakeUp.ring();
    }
    while (answer.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
        query->isAbandoned = progress.cancelled();
        if (query->isAbandoned) {
            throw Error::cancelled();
        }
    }
    return answer.get();
}

bool BackgroundQueries::advance(Running& running, const std::shared_ptr<slurm::Slurm>& slurm,
                                Progress& progress)
{
    if (running.query->isAbandoned) {
        return true;
    }
    try {
        if (running.on != slurm.get()) {
            throw Error("hpcdeck had to reconnect to the cluster.", {}, "The next refresh tries again.");
        }
        if (!running.session) {
            running.session.emplace(slurm, running.query->script, progress);
        }
        std::optional<slurm::Parts> parts = running.session->answer(progress);
        if (parts) {
            running.query->answer.set_value(std::move(*parts));
        }
        return parts.has_value();
    } catch (const Error&) {
        running.query->answer.set_exception(std::current_exception());
        return true;
    }
}

void BackgroundQueries::serve(const std::shared_ptr<slurm::Slurm>& slurm, Progress& progress)
{
    // With the watch's own three, that stays below the ten sessions that sshd allows by default.
    constexpr size_t mostAtOnce = 5;
    while (m_running.size() < mostAtOnce) {
        const std::shared_ptr<Query> next = m_waiting.takeNext();
        if (!next) {
            break;
        }
        m_running.push_back({next, slurm.get()});
    }
    if (m_running.remove_if([&](Running& running) { return advance(running, slurm, progress); }) > 0) {
        m_wakeUp.ring();
    }
}

void BackgroundQueries::refuse(const Error& why)
{
    for (const Running& running : m_running) {
        running.query->answer.set_exception(std::make_exception_ptr(why));
    }
    m_running.clear();
    while (const std::shared_ptr<Query> next = m_waiting.takeNext()) {
        next->answer.set_exception(std::make_exception_ptr(why));
    }
}

void BackgroundQueries::close(const Error& why)
{
    {
        const std::scoped_lock lock(m_mutex);
        m_closed = why;
    }
    refuse(why);
}

} // namespace hpcdeck::fleet
