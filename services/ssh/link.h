#pragma once

#include "services/core/files.h"
#include "services/core/progress.h"
#include "services/ssh/endpoint.h"

#include <libssh/libssh.h>

#include <functional>

namespace hpcdeck::ssh {

template <auto Free>
struct FreedBy {
    void operator()(auto* pointer) const { Free(pointer); }
};
using SshKey = std::unique_ptr<ssh_key_struct, FreedBy<ssh_key_free>>;
using SshChannel = std::unique_ptr<ssh_channel_struct, FreedBy<ssh_channel_free>>;

// A libssh session on a socket that is already connected.
class Link {
public:
    Link(Endpoint endpoint, Descriptor socket);
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link();

    ssh_session session() const { return m_session; }
    int socket() const { return m_socket.get(); }
    const Endpoint& endpoint() const { return m_endpoint; }
    qint64 bytesReceived() const { return static_cast<qint64>(m_traffic.in_bytes); }

    // Makes a blocking libssh call. Cancelling, or silence past the limit, cuts the link and throws.
    // `onSilence` is called from another thread, once, where the call takes longer than a live link needs.
    int await(const Progress& progress, int limitSeconds, const std::function<int()>& call,
              const std::function<void()>& onSilence = {}) const;
    // The same for a request on an open connection. A link that has gone silent gets a warning.
    int awaitAnswer(Progress& progress, const std::function<int()>& request) const;
    // The same for one of the ssh_userauth calls.
    int awaitLogin(const Progress& progress, int limitSeconds, const std::function<int()>& step) const;
    // Null where the server refuses it.
    SshChannel openChannel(Progress& progress) const;
    // Passes on what arrives within `wait`, which also ends when `alsoWatch` can be read.
    void serve(std::chrono::milliseconds wait, int alsoWatch) const;
    void cut() const;
    Error lost(const QString& why = {}) const;

private:
    Endpoint m_endpoint;
    Descriptor m_socket;
    int m_sessionSocket;
    ssh_session m_session;
    ssh_counter_struct m_traffic{};
};

Descriptor connectTcp(const Endpoint& endpoint, const Progress& progress);
std::pair<Descriptor, Descriptor> socketPair();

} // namespace hpcdeck::ssh
