#pragma once

#include "models/live/prompt.h"
#include "models/tables/table.h"
#include "services/workflows/login.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

namespace hpcdeck {

// One good refresh, with all that screens derive from it already worked out.
struct View {
    SharedSnapshot snapshot;
    QList<Finding> findings;
    QList<Usage> history;
    SharedTable nodes;
    SharedTable partitions;
    SharedTable jobs;
    SharedTable reservations;

    static std::shared_ptr<const View> of(const SharedSnapshot& snapshot, const Cluster& cluster, const QList<Usage>& history = {});
};

// The live view of one cluster. Its thread owns the one connection, and makes one request at a time.
class Watch : public QObject, private Progress {
    Q_OBJECT

public:
    // `connected` is a connection to start with, where the operator has just logged in.
    Watch(Cluster cluster, Services& with, std::shared_ptr<Keyring> keyring = {}, std::shared_ptr<Slurm> connected = {});
    ~Watch() override;

    // The last good one, however old; null before the first.
    const std::shared_ptr<const View>& view() const { return m_view; }
    // Why the view is stale or missing.
    const std::optional<Error>& failure() const { return m_failure; }
    // Nothing is tried again until the operator asks for it.
    bool hasGivenUp() const { return m_failure && m_failure->isFinal(); }
    Prompt& prompt() { return m_prompt; }

    void setCluster(const Cluster& cluster);
    // A cluster that nobody looks at is refreshed seldom.
    void setShown(bool shown);
    // Also connects again after a refusal.
    void refreshNow();
    // Ends the thread without waiting for it.
    void stop();

    // Waits for that end, which the UI thread must not.
    void join();

    // For any thread but the UI's: runs `use` on the watch's connection, then refreshes. Throws what it throws.
    void borrow(const std::function<void(Slurm&)>& use);

    // The pause after a refresh that took `took`, or after that many failures in a row.
    static std::chrono::milliseconds pauseAfter(std::chrono::milliseconds took, bool shown, int failures);

Q_SIGNALS:
    void changed();
    void nodesTurnedBad(const QStringList& nodes, const QString& why);

private:
    bool cancelled() const override { return m_stopping; }
    Answer ask(const Question& question) override { return m_prompt.ask(question, *this); }

    void loop();
    void refresh(const Cluster& cluster);
    void serveBorrowers(const std::optional<Error>& failure);
    void publish(const std::shared_ptr<const View>& view);

    Services& m_with;
    std::shared_ptr<const View> m_view;
    std::optional<Error> m_failure;
    Prompt m_prompt;

    // The thread's own.
    std::shared_ptr<Keyring> m_keyring;
    std::shared_ptr<Slurm> m_slurm;
    std::shared_ptr<const View> m_last;

    // Shared.
    std::mutex m_mutex;
    std::condition_variable m_wakeUp;
    Cluster m_cluster;
    std::deque<std::packaged_task<void(const std::optional<Error>&)>> m_borrowers;
    bool m_shown = false;
    bool m_wanted = false;
    bool m_settingsChanged = false;
    std::atomic_bool m_stopping = false;
    std::jthread m_thread;
};

} // namespace hpcdeck
