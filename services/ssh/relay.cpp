#include "services/ssh/relay.h"

#include "services/ssh/library_transport.h"

#include <QDeadlineTimer>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

namespace hpcdeck::ssh {

struct Relay::Tunnel {
    QByteArray host;
    int port = 0;
    Descriptor socket;
    std::promise<QString> outcome; // Why it could not be opened; empty where it was.
    SshChannel channel;
    QByteArray undelivered;
    bool isOpen = false;
    bool isOver = false;
};

Relay::Relay(std::unique_ptr<Connection> connection)
    : m_connection(std::move(connection)),
      m_link(dynamic_cast<LibraryTransport&>(m_connection->transport()).link()),
      m_wakeUp(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      m_thread([this](const std::stop_token& stop) { carry(stop); })
{
}

Relay::~Relay()
{
    m_thread.request_stop();
    wake();
}

void Relay::wake() const
{
    eventfd_write(m_wakeUp.get(), 1);
}

Descriptor Relay::open(const QString& host, int port, const Progress& progress)
{
    auto [ours, theirs] = socketPair();
    std::future<QString> outcome;
    {
        const std::scoped_lock lock(m_mutex);
        outcome = m_requested.emplace_back(Tunnel{host.toUtf8(), port, std::move(ours)}).outcome.get_future();
    }
    wake();

    const Endpoint& jump = m_connection->endpoint();
    const QDeadlineTimer deadline(jump.connectSeconds * 1000LL);
    while (outcome.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready &&
           !deadline.hasExpired()) {
        progress.throwIfCancelled();
    }
    if (const QString failure = deadline.hasExpired() ? "It did not answer in time" : outcome.get();
        !failure.isEmpty()) {
        throw Error(QString("Cannot reach %1 on port %2 through %3.").arg(host).arg(port).arg(jump.host),
                    failure + '.', "Check that it is up, and that " + jump.host + " allows TCP forwarding.");
    }
    return std::move(theirs);
}

void Relay::carry(const std::stop_token& stop)
{
    ssh_set_blocking(m_link.session(), 0);
    std::list<Tunnel> tunnels;
    while (!stop.stop_requested()) {
        {
            const std::scoped_lock lock(m_mutex);
            tunnels.splice(tunnels.end(), m_requested);
        }
        // Serving one tunnel may read another's packets, so only a round that reads nothing may be followed
        // by sleep.
        const qint64 received = m_link.bytesReceived();
        bool moved = false;
        for (Tunnel& tunnel : tunnels) {
            moved = advance(tunnel) || moved;
        }
        tunnels.remove_if([](const Tunnel& tunnel) { return tunnel.isOver; });
        if (moved || received != m_link.bytesReceived()) {
            continue;
        }

        std::vector<pollfd> waits{{m_wakeUp.get(), POLLIN, 0}};
        for (const Tunnel& tunnel : tunnels) {
            const bool canSend = tunnel.isOpen && ssh_channel_window_size(tunnel.channel.get()) > 0;
            const int toRead = canSend ? POLLIN : 0;
            const int toWrite = tunnel.undelivered.isEmpty() ? 0 : POLLOUT;
            waits.push_back({tunnel.socket.get(), static_cast<short>(toRead | toWrite), 0});
            if (tunnel.undelivered.isEmpty()) {
                const bool hasToSend = (ssh_get_poll_flags(m_link.session()) & SSH_WRITE_PENDING) != 0;
                waits.push_back({m_link.socket(), static_cast<short>(POLLIN | (hasToSend ? POLLOUT : 0)), 0});
            }
        }
        poll(waits.data(), waits.size(), 1000);
        eventfd_t ignored = 0;
        eventfd_read(m_wakeUp.get(), &ignored);
    }
}

// True where anything happened.
bool Relay::advance(Tunnel& tunnel) const
{
    ssh_session session = m_link.session();
    if (pollfd user{tunnel.socket.get(), 0, 0}; !tunnel.isOpen && poll(&user, 1, 0) > 0) {
        tunnel.outcome.set_value("Nobody waits for it");
        tunnel.isOver = true;
        return true;
    }
    if (!tunnel.isOpen) {
        if (!tunnel.channel) {
            tunnel.channel.reset(ssh_channel_new(session));
        }
        const int result = ssh_channel_open_forward(tunnel.channel.get(), tunnel.host.constData(),
                                                    tunnel.port, "127.0.0.1", 0);
        if (result == SSH_AGAIN) {
            return false;
        }
        tunnel.isOpen = result == SSH_OK;
        tunnel.isOver = !tunnel.isOpen;
        const QString said = QString::fromUtf8(ssh_get_error(session)).section(") ", -1);
        const QString refusal = said.isEmpty() ? "The jump host refused" : said;
        tunnel.outcome.set_value(tunnel.isOpen ? QString() : refusal);
        return true;
    }

    ssh_channel channel = tunnel.channel.get();
    std::array<char, 1 << 15> buffer{};
    if (tunnel.undelivered.isEmpty()) {
        const int size = ssh_channel_read_nonblocking(channel, buffer.data(), buffer.size(), 0);
        tunnel.undelivered = QByteArray(buffer.data(), std::max(size, 0));
        tunnel.isOver = size <= 0 && (size == SSH_ERROR || size == SSH_EOF ||
                                      ssh_channel_is_open(channel) == 0 || ssh_is_connected(session) == 0);
    }
    const ssize_t delivered =
        send(tunnel.socket.get(), tunnel.undelivered.constData(),
             static_cast<size_t>(tunnel.undelivered.size()), MSG_DONTWAIT | MSG_NOSIGNAL);
    tunnel.isOver = tunnel.isOver || (delivered < 0 && errno != EAGAIN);
    tunnel.undelivered.remove(0, std::max<ssize_t>(delivered, 0));

    const size_t room = std::min<size_t>(buffer.size(), ssh_channel_window_size(channel));
    const ssize_t taken = room == 0 ? -1 : recv(tunnel.socket.get(), buffer.data(), room, MSG_DONTWAIT);
    if (taken == 0 ||
        (taken > 0 && ssh_channel_write(channel, buffer.data(), static_cast<uint32_t>(taken)) != taken)) {
        tunnel.isOver = true;
    }
    return delivered > 0 || taken > 0 || tunnel.isOver;
}

} // namespace hpcdeck::ssh
