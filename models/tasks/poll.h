#pragma once

#include "models/tasks/background.h"
#include "services/core/progress.h"

#include <QDeadlineTimer>
#include <QElapsedTimer>

#include <atomic>

namespace hpcdeck::tasks {

// Reading that a screen repeats in the background, one at a time. What is under way is cancelled with it.
class Poll {
public:
    // It must be a member of its owner.
    explicit Poll(QObject* owner) : m_owner(owner) {}
    Poll(const Poll&) = delete;
    Poll& operator=(const Poll&) = delete;
    ~Poll() { reset(); }

    bool isRunning() const { return m_running != nullptr; }
    bool isDue() const { return !isRunning() && m_next.hasExpired(); }

    // Cancels what is under way, whose result nobody then hears of, and makes it due.
    void reset()
    {
        if (const std::shared_ptr<Cancel> running = std::exchange(m_running, nullptr)) {
            running->isCancelled = true;
        }
        m_next.setRemainingTime(0);
    }

    // `work` takes a Progress. It is due again after the pause, and later where the work was slow.
    template <typename Work, typename Done>
    void start(std::chrono::milliseconds pause, Work work, Done done,
               const std::function<void(const Error&)>& failed)
    {
        reset();
        m_running = std::make_shared<Cancel>();
        m_clock.start();
        const auto isStillWanted = [this, pause, own = m_running] {
            if (own != m_running) {
                return false;
            }
            m_running.reset();
            m_next.setRemainingTime(
                std::max(pause, std::min(std::chrono::milliseconds(m_clock.elapsed() * 4), longestPause)));
            return true;
        };
        inBackground(
            m_owner, [work, own = m_running] { return work(*own); },
            [isStillWanted, done](const auto& result) {
                if (isStillWanted()) {
                    done(result);
                }
            },
            [isStillWanted, failed](const Error& error) {
                if (isStillWanted()) {
                    failed(error);
                }
            });
    }

private:
    static constexpr std::chrono::milliseconds longestPause = std::chrono::seconds(30);

    struct Cancel : Progress {
        bool cancelled() const override { return isCancelled; }

        std::atomic_bool isCancelled = false;
    };

    QObject* m_owner;
    std::shared_ptr<Cancel> m_running;
    QElapsedTimer m_clock;
    QDeadlineTimer m_next{0};
};

} // namespace hpcdeck::tasks
