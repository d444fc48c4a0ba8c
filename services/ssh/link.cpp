#include "services/ssh/link.h"

#include <QDeadlineTimer>

#include <condition_variable>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <thread>

namespace hpcdeck {
namespace {

// Zero, or the errno of the failure.
int connectWithin(int socket, const addrinfo& address, int seconds, const Progress& progress)
{
    if (::connect(socket, address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS) {
        return errno;
    }
    pollfd wait{socket, POLLOUT, 0};
    for (const QDeadlineTimer deadline(seconds * 1000LL); poll(&wait, 1, 50) <= 0;) {
        progress.throwIfCancelled();
        if (deadline.hasExpired()) {
            return ETIMEDOUT;
        }
    }
    int failure = 0;
    socklen_t size = sizeof failure;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, &failure, &size);
    return failure;
}

} // namespace

Link::Link(Endpoint endpoint, Descriptor socket)
    : m_endpoint(std::move(endpoint)), m_socket(std::move(socket)), m_sessionSocket(fcntl(m_socket.get(), F_DUPFD_CLOEXEC, 0)),
      m_session(ssh_new())
{
    const bool no = false;
    // `await` sets the real limits; libssh's own must not come first.
    const long patience = 3600;
    ssh_options_set(m_session, SSH_OPTIONS_PROCESS_CONFIG, &no);
    ssh_options_set(m_session, SSH_OPTIONS_HOST, "cluster");
    ssh_options_set(m_session, SSH_OPTIONS_USER, m_endpoint.user.toUtf8().constData());
    ssh_options_set(m_session, SSH_OPTIONS_FD, &m_sessionSocket);
    ssh_options_set(m_session, SSH_OPTIONS_TIMEOUT, &patience);
    ssh_options_set(m_session, SSH_OPTIONS_KNOWNHOSTS, "/dev/null");
    ssh_options_set(m_session, SSH_OPTIONS_GLOBAL_KNOWNHOSTS, "/dev/null");
    ssh_options_set(m_session, SSH_OPTIONS_COMPRESSION_S_C, "zlib@openssh.com,none");
    ssh_set_counters(m_session, &m_traffic, nullptr);
}

Link::~Link()
{
    ssh_disconnect(m_session);
    ssh_free(m_session);
    cut();
    // Releases of libssh differ on whether they close a socket that they were given.
    struct stat ours = {};
    struct stat theirs = {};
    if (fstat(m_socket.get(), &ours) == 0 && fstat(m_sessionSocket, &theirs) == 0 && ours.st_ino == theirs.st_ino &&
        ours.st_dev == theirs.st_dev) {
        close(m_sessionSocket);
    }
}

int Link::await(const Progress& progress, int limitSeconds, const std::function<int()>& call) const
{
    const QDeadlineTimer deadline(limitSeconds * 1000LL);
    bool wasCut = false;
    int result = 0;
    {
        const std::jthread watchdog([&](const std::stop_token& done) {
            std::mutex mutex;
            std::unique_lock lock(mutex);
            std::condition_variable_any sleep;
            while (!wasCut && !sleep.wait_for(lock, done, std::chrono::milliseconds(50), [&] { return done.stop_requested(); })) {
                wasCut = deadline.hasExpired() || progress.cancelled();
            }
            if (wasCut) {
                cut();
            }
        });
        result = call();
    }
    if (wasCut) {
        progress.throwIfCancelled();
        throw lost(QString("It did not answer within %1 s.").arg(limitSeconds));
    }
    return result;
}

SshChannel Link::openChannel(const Progress& progress) const
{
    SshChannel channel(ssh_channel_new(m_session));
    if (!channel || await(progress, m_endpoint.connectSeconds, [&] { return ssh_channel_open_session(channel.get()); }) != SSH_OK) {
        cut();
        throw lost();
    }
    return channel;
}

void Link::cut() const
{
    shutdown(m_socket.get(), SHUT_RDWR);
}

Error Link::lost(const QString& why) const
{
    const QString said = QString::fromUtf8(ssh_get_error(m_session));
    const bool saysNothing = said.isEmpty() || said.contains("Success") || said.contains("disconnected") || said.contains("in progress");
    return {"The connection to " + m_endpoint.title() + " was lost.",
            !why.isEmpty() ? why
            : saysNothing  ? "The other end closed it."
                           : said + '.',
            "Check the network, and that its sshd is running."};
}

Descriptor connectTcp(const Endpoint& endpoint, const Progress& progress)
{
    const auto unreachable = [&](const QString& why) {
        return Error(QString("Cannot reach %1 on port %2.").arg(endpoint.host).arg(endpoint.port), why + '.',
                     "Check the host, the port and the network.");
    };
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int failure =
            getaddrinfo(endpoint.host.toUtf8().constData(), QByteArray::number(endpoint.port).constData(), &wanted, &found)) {
        throw unreachable(gai_strerror(failure));
    }
    const std::unique_ptr<addrinfo, FreedBy<freeaddrinfo>> addresses(found);

    int failure = 0;
    for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
        Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
        failure = connectWithin(socket.get(), *address, endpoint.connectSeconds, progress);
        if (failure == 0) {
            const int on = 1;
            setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
            setsockopt(socket.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
            return socket;
        }
    }
    throw unreachable(qt_error_string(failure));
}

std::pair<Descriptor, Descriptor> socketPair()
{
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Error("Cannot make a socket.", qt_error_string(), "Raise the limit on open files.");
    }
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

} // namespace hpcdeck
