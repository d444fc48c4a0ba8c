#pragma once

#include "services/core/process.h"
#include "services/ssh/keyring.h"
#include "services/ssh/transport.h"

namespace hpcdeck::ssh {

class Relay;

// A logged-in SSH connection. One thread at a time may use it.
class Connection {
public:
    static constexpr qint64 largestOutput = 128 << 20;

    // It goes through the system's ssh where the route has that, and libssh would not do.
    Connection(const Route& route, Keyring& keyring, Progress& progress);
    // Reaches the endpoint through `relay`, or directly where that is null.
    Connection(const Endpoint& endpoint, std::shared_ptr<Relay> relay, Keyring& keyring, Progress& progress);

    // Runs a script for /bin/sh, whatever the login shell is. It travels as input, so it is in no argument
    // list. Past `limit` the connection is taken for dead.
    Output run(const QByteArray& script, Progress& progress,
               std::chrono::seconds limit = std::chrono::seconds(30),
               const std::function<void(const QByteArray& outSoFar)>& follow = {});
    // A /bin/sh that reads its commands from the channel.
    std::unique_ptr<Channel> startShell(Progress& progress);
    // Waits a moment for more. It throws where the connection is lost while that channel is open, or the
    // channel has said too much.
    void awaitMore(Channel& channel, const Progress& progress);
    // Gives the connection up, and says why.
    Error timedOut(std::chrono::seconds limit);

    const Endpoint& endpoint() const { return m_endpoint; }
    Transport& transport() const { return *m_transport; }
    bool isAlive() const;

private:
    Endpoint m_endpoint;
    std::unique_ptr<Transport> m_transport;
};

// Throws unless an SSH server answers there. It does not log in.
void requireSshServer(const Endpoint& endpoint, const Progress& progress);

} // namespace hpcdeck::ssh
