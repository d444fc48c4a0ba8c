#pragma once

#include "services/ssh/connection.h"

#include <QDeadlineTimer>
#include <QElapsedTimer>

namespace hpcdeck::ssh {

// A remote /bin/sh that stays, so that the login's profile is read once. Scripts run beside it, which leaves
// it free to echo: that tells a slow command from a dead link.
class Shell {
public:
    // It starts with the first script, and again after it has ended.
    explicit Shell(Connection& connection) : m_connection(connection) {}

    // The exit code is only that of a shell which has ended instead. Past `limit` the connection is taken for
    // dead.
    Output run(const QByteArray& script, Progress& progress, std::chrono::seconds limit);
    // Serves the connection until `isDone`, or that channel ends. False where time has run out first. A link
    // that has gone silent gets a warning.
    bool await(Channel& channel, const std::function<bool()>& isDone, Progress& progress,
               QDeadlineTimer deadline);
    // Serves the connection for that long, or until `alsoWatch` can be read, and tries the link whenever it
    // has been quiet for `quiet`. Throws where it is lost. False where it has gone silent.
    bool idle(std::chrono::milliseconds wait, int alsoWatch, std::chrono::milliseconds quiet);
    Connection& connection() const { return m_connection; }

private:
    // Whether an echo is overdue.
    bool isSilent() const;
    void tryLinkAfter(std::chrono::milliseconds quiet);

    Connection& m_connection;
    std::unique_ptr<Channel> m_channel;
    qint64 m_received = -1;
    QElapsedTimer m_sinceHeard;
    QElapsedTimer m_sinceTried; // Invalid while no echo is awaited.
};

} // namespace hpcdeck::ssh
