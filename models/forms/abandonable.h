#pragma once

#include "services/core/progress.h"
#include "services/core/text.h"

#include <QElapsedTimer>

#include <atomic>
#include <memory>
#include <mutex>

namespace hpcdeck::forms {

// What the thread that loads a form is doing, for the thread that draws it.
class LoadingStep {
public:
    void set(const QString& step)
    {
        const std::scoped_lock lock(m_mutex);
        m_step = step;
        m_age.start();
    }

    QString text() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_step.isEmpty() ? "Reading the module…" : m_step + "… " + duration(m_age.elapsed() / 1000);
    }

private:
    mutable std::mutex m_mutex;
    QString m_step;
    QElapsedTimer m_age;
};

// Ends a fetch that nobody waits for any more.
class Abandonable : public Progress {
public:
    explicit Abandonable(std::shared_ptr<std::atomic_bool> abandoned, std::shared_ptr<LoadingStep> step = {})
        : m_abandoned(std::move(abandoned)), m_step(std::move(step))
    {
    }

    bool cancelled() const override { return *m_abandoned; }
    void step(const QString& text) override
    {
        if (m_step) {
            m_step->set(text);
        }
    }

private:
    std::shared_ptr<std::atomic_bool> m_abandoned;
    std::shared_ptr<LoadingStep> m_step;
};

} // namespace hpcdeck::forms
