#pragma once

#include "services/core/progress.h"
#include "services/ssh/endpoint.h"

namespace hpcdeck::ssh {

// One remote command. Its transport adds to `out` and `err` while it is served, and must outlive it.
class Channel {
public:
    virtual ~Channel() = default;

    // A command that has already ended takes no input, which is no failure.
    virtual void write(QByteArrayView bytes) = 0;
    virtual void closeInput() = 0;
    // Empty until it has ended and all its output is here. 128 plus the signal's number, where one ended it.
    virtual std::optional<int> exitCode() = 0;

    QByteArray out;
    QByteArray err;
};

// What carries a connection: libssh, or the system's ssh.
class Transport {
public:
    virtual ~Transport() = default;

    // Where the server allows no further session, the channel ends with 255.
    virtual std::unique_ptr<Channel> start(const QString& command, Progress& progress) = 0;
    // Takes in what arrives within `wait`, which also ends when `alsoWatch` can be read.
    virtual void serve(std::chrono::milliseconds wait, int alsoWatch) = 0;
    // Joins this process's input and output to a command, or to a login shell where that is empty, and
    // returns its exit code.
    virtual int interact(const QString& command, bool withTerminal) = 0;

    // As far as `serve` has found, which has then passed on all that came before.
    virtual bool isLost() = 0;
    virtual void cut() = 0;
    // Why it is lost.
    virtual Error lost() const = 0;
    virtual qint64 bytesReceived() const = 0;
};

inline QString goneSilent(const Endpoint& endpoint)
{
    return "The link to " + endpoint.title() + " has gone silent.";
}

inline Error lostConnection(const Endpoint& endpoint, const QString& why)
{
    return {"The connection to " + endpoint.title() + " was lost.", why,
            "Check the network, and that its sshd is running."};
}

} // namespace hpcdeck::ssh
