#pragma once

#include "models/fleet/waiting_list.h"
#include "models/fleet/wake_up.h"
#include "services/slurm/side_session.h"

#include <atomic>
#include <future>
#include <list>
#include <mutex>

namespace hpcdeck::fleet {

// Other threads' scripts, run on a watch's connection beside its refreshes. They may be slow.
class BackgroundQueries : public slurm::ScriptRunner {
public:
    // It is rung until `close`.
    explicit BackgroundQueries(const WakeUp& wakeUp) : m_wakeUp(wakeUp) {}

    // For any thread but the UI's and the watch's own.
    slurm::Parts ask(const QByteArray& script, Progress& progress) override;

    // The rest is for the watch's thread.
    void serve(const std::shared_ptr<slurm::Slurm>& slurm, Progress& progress);
    bool isBusy() const { return !m_running.empty(); }
    // Ends all that run or wait.
    void refuse(const Error& why);
    // And all that are still to come.
    void close(const Error& why);

private:
    struct Query {
        QByteArray script;
        std::promise<slurm::Parts> answer;
        std::atomic_bool isAbandoned = false;
    };
    struct Running {
        std::shared_ptr<Query> query;
        const slurm::Slurm* on;
        std::optional<slurm::SideSession> session;
    };

    // True once it has ended.
    static bool advance(Running& running, const std::shared_ptr<slurm::Slurm>& slurm, Progress& progress);

    const WakeUp& m_wakeUp;
    std::list<Running> m_running;

    WaitingList<Query> m_waiting;
    std::mutex m_mutex; // So that none is added once it is closed.
    std::optional<Error> m_closed;
};

} // namespace hpcdeck::fleet
