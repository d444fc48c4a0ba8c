#pragma once

#include "models/fleet/action_queue.h"
#include "models/fleet/background_queries.h"
#include "models/fleet/wake_up.h"
#include "models/tasks/prompt.h"
#include "services/monitor/pace.h"
#include "services/monitor/refresher.h"

#include <QFuture>

#include <thread>

namespace hpcdeck::fleet {

// The live view of one cluster. Its thread decides when to refresh, and makes one request at a time.
class Watch : public QObject, private Progress {
    Q_OBJECT

public:
    // `connected` is a connection to start with, where the operator has just logged in.
    Watch(Cluster cluster, Services& services, const std::shared_ptr<ssh::Keyring>& keyring = {},
          std::shared_ptr<slurm::Slurm> connected = {});
    ~Watch() override;

    // The last good one, however old. Before the first it is a remembered one, or null.
    const monitor::SharedView& view() const { return m_view; }
    // Why the view is stale or missing.
    const std::optional<Error>& failure() const { return m_failure; }
    // Nothing is tried again until the operator asks for it.
    bool hasGivenUp() const { return m_failure && m_failure->isFinal(); }
    tasks::Prompt& prompt() { return m_prompt; }

    void setCluster(const Cluster& cluster);
    // `wanted` is what the view on screen needs.
    void setAttention(monitor::Attention attention, const slurm::Queries& wanted = {});
    // Also connects again after a refusal.
    void refreshNow();
    // Ends the thread without waiting for it.
    void stop();
    // Waits for that end, which the UI thread must not.
    void join();

    // For any thread but the UI's: runs `use` on the watch's connection, then refreshes. Throws what it
    // throws. Cancelled before its turn, it never runs.
    void borrow(const QueuedAction::Use& use, const Progress& progress);

    // For reading that may be slow. It can outlive the watch.
    std::shared_ptr<slurm::ScriptRunner> backgroundQueries() const { return m_backgroundQueries; }

Q_SIGNALS:
    void changed();
    // It follows a change that cannot wait in a list of clusters: a question, a failure, or a new finding.
    void standingChanged();
    void nodesTurnedBad(const QStringList& nodes, const QString& why);

private:
    using Clock = std::chrono::steady_clock;

    // What the other threads want of the next refresh.
    struct RefreshRequest {
        Cluster cluster;
        slurm::Queries queries;
        monitor::Attention attention = monitor::Attention::Elsewhere;
        bool now = true;
        bool everything = false;
        bool reconnect = false;
    };

    // How the last refreshes went.
    struct Record {
        Clock::time_point ended;
        QTime endedByTheClock{0, 0};
        std::chrono::milliseconds took{0};
        int failures = 0;
        std::optional<Error> failure;
    };

    bool cancelled() const override { return m_stopping; }
    void warn(const QString& text) override;
    Answer ask(const Question& question) override { return m_prompt.ask(question, *this); }

    // These run on the watch's own thread.
    RefreshRequest currentRequest();
    void loop();
    // Empty once the watch is stopped.
    std::optional<RefreshRequest> awaitTurn();
    std::chrono::milliseconds timeToNextTurn(const RefreshRequest& request) const;
    // Keeps the connection served meanwhile. False where the link has gone silent.
    bool idle(std::chrono::milliseconds longest, const RefreshRequest& request);
    slurm::Slurm& connectFor(const RefreshRequest& request);
    void takeTurn(const RefreshRequest& request);
    void serveBackgroundQueries();
    void followEndedJobs(const Cluster& cluster);
    void fail(const Error& error, const Cluster& cluster);
    // A failure of the store must not hide a good view.
    static void useStore(const std::function<void()>& work);
    void publish(const Error& failure);
    void publish(const monitor::SharedView& view);

    // The UI thread's.
    monitor::SharedView m_view;
    std::optional<Error> m_failure;
    tasks::Prompt m_prompt;

    // The watch's own thread's.
    monitor::Refresher m_refresher;
    Record m_record;
    Services& m_services;
    QFuture<void> m_lookAtJobs;

    // Shared.
    std::mutex m_mutex;
    WakeUp m_wakeUp;
    RefreshRequest m_request;
    ActionQueue m_actions;
    std::shared_ptr<BackgroundQueries> m_backgroundQueries = std::make_shared<BackgroundQueries>(m_wakeUp);
    std::atomic_bool m_stopping = false;
    std::jthread m_thread;
};

} // namespace hpcdeck::fleet
