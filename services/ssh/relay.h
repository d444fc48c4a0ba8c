#pragma once

#include "services/ssh/connection.h"

#include "services/core/files.h"

#include <future>
#include <list>
#include <thread>

namespace hpcdeck::ssh {

class Link;

// A connection of libssh's, used as a jump host. It has a thread of its own, which carries any number of
// tunnels.
class Relay {
public:
    explicit Relay(std::unique_ptr<Connection> connection);
    ~Relay();

    // A socket that leads to that port, as the jump host sees it. Any thread may ask.
    Descriptor open(const QString& host, int port, const Progress& progress);

private:
    struct Tunnel;

    void carry(const std::stop_token& stop);
    bool advance(Tunnel& tunnel) const;
    void wake() const;

    std::unique_ptr<Connection> m_connection;
    const Link& m_link;
    Descriptor m_wakeUp;
    std::mutex m_mutex;
    std::list<Tunnel> m_requested;
    std::jthread m_thread;
};

} // namespace hpcdeck::ssh
