#pragma once

#include "services/core/process.h"
#include "services/ssh/endpoint.h"
#include "services/ssh/keyring.h"

namespace hpcdeck {

class Link;
class Relay;

// A logged-in SSH connection. One thread at a time may use it.
class Connection {
public:
    static constexpr qint64 largestOutput = 128 << 20;

    Connection(const Route& route, Keyring& keyring, Progress& progress);
    // Reaches the endpoint through `relay`, or directly where that is null.
    Connection(const Endpoint& endpoint, std::shared_ptr<Relay> relay, Keyring& keyring, Progress& progress);
    ~Connection();

    // Runs a script for /bin/sh, whatever the login shell is. It travels as input, so it is in no argument list.
    // Past `limit` the connection is taken for dead.
    Output run(const QByteArray& script, const Progress& progress = {}, std::chrono::seconds limit = std::chrono::seconds(30));

    // Joins this process's input and output to a command, or to a login shell where that is empty, and returns its exit code.
    int interact(const QString& command, bool withTerminal);

    const Endpoint& endpoint() const;
    bool isAlive() const;
    qint64 bytesReceived() const;
    const Link& link() const { return *m_link; }

private:
    void open(const Endpoint& endpoint, Keyring& keyring, Progress& progress);
    QString shakeHands(const Endpoint& endpoint, const QString& algorithms, const Progress& progress);

    std::shared_ptr<Relay> m_relay;
    std::unique_ptr<Detached> m_proxy;
    std::unique_ptr<Link> m_link;
};

// Throws unless an SSH server answers there. It does not log in.
void requireSshServer(const Endpoint& endpoint, const Progress& progress);

} // namespace hpcdeck
