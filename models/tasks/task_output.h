#pragma once

#include <QStringList>

#include <mutex>

namespace hpcdeck::tasks {

// The last lines that a task has written. Its thread adds them, and any other reads them.
class TaskOutput {
public:
    static constexpr qsizetype mostLines = 2000;
    static constexpr qsizetype longestLine = 2000;

    // True where the reader has seen all that came before, and so needs to be told.
    bool add(const QString& lines);
    void markSeen();
    // With a note in the place of those that were dropped.
    QStringList lines() const;

private:
    mutable std::mutex m_mutex;
    QStringList m_lines;
    qint64 m_dropped = 0;
    bool m_seen = true;
};

} // namespace hpcdeck::tasks
