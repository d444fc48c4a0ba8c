#pragma once

#include "services/core/error.h"

#include <QFutureWatcher>
#include <QtConcurrentRun>

namespace hpcdeck::tasks {

// For work that waits on a disk or a server. Work that only computes uses Qt's own pool, so it never queues
// behind that.
QThreadPool* waitingPool();

// A few threads, for work that nobody has asked for. However long it waits, it holds up nothing else.
QThreadPool* quietPool();

// One thread, for small writes whose order matters.
QThreadPool* serialPool();

// Runs `work` on another thread. Its result goes to `done`, or its Error to `failed`, on the thread of
// `owner`, if that still lives.
template <typename Work, typename Done>
void inBackground(QObject* owner, Work work, Done done, std::function<void(const Error&)> failed = {},
                  QThreadPool* pool = waitingPool())
{
    using Result = std::invoke_result_t<Work>;
    using Outcome = std::pair<std::optional<Result>, std::optional<Error>>;
    auto* watcher = new QFutureWatcher<Outcome>(owner);
    QObject::connect(watcher, &QFutureWatcherBase::finished, owner,
                     [watcher, done = std::move(done), failed = std::move(failed)] {
                         watcher->deleteLater();
                         const auto [result, error] = watcher->result();
                         if (result) {
                             done(*result);
                         } else if (error && failed) {
                             failed(*error);
                         }
                     });
    watcher->setFuture(QtConcurrent::run(pool, [work = std::move(work)]() -> Outcome {
        try {
            return {work(), std::nullopt};
        } catch (const Error& error) {
            return {std::nullopt, error};
        }
    }));
}

} // namespace hpcdeck::tasks
