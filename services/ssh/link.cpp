#include "services/ssh/link.h"
#include "services/ssh/transport.h"

#include <QDeadlineTimer>
#include <QScopeGuard>

#include <condition_variable>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <thread>

namespace hpcdeck::ssh {
namespace {

// `await` sets the real limits; libssh's own must not come first.
constexpr long patientSeconds = 3600;
constexpr std::chrono::seconds longestAnswer(7);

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
    : m_endpoint(std::move(endpoint)), m_socket(std::move(socket)),
      m_sessionSocket(fcntl(m_socket.get(), F_DUPFD_CLOEXEC, 0)), m_session(ssh_new())
{
    const bool no = false;
    ssh_options_set(m_session, SSH_OPTIONS_PROCESS_CONFIG, &no);
    ssh_options_set(m_session, SSH_OPTIONS_HOST, "cluster");
    ssh_options_set(m_session, SSH_OPTIONS_USER, m_endpoint.user.toUtf8().constData());
    ssh_options_set(m_session, SSH_OPTIONS_FD, &m_sessionSocket);
    ssh_options_set(m_session, SSH_OPTIONS_TIMEOUT, &patientSeconds);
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
    if (fstat(m_socket.get(), &ours) == 0 && fstat(m_sessionSocket, &theirs) == 0 &&
        ours.st_ino == theirs.st_ino && ours.st_dev == theirs.st_dev) {
        close(m_sessionSocket);
    }
}

int Link::await(const Progress& progress, int limitSeconds, const std::function<int()>& call,
                const std::function<void()>& onSilence) const
{
    const QDeadlineTimer deadline(limitSeconds * 1000LL);
    const QDeadlineTimer silence(longestAnswer);
    bool hasTold = !onSilence;
    bool wasCut = false;
    int result = 0;
    {
        const std::jthread watchdog([&](const std::stop_token& done) {
            std::mutex mutex;
            std::unique_lock lock(mutex);
            std::condition_variable_any sleep;
            while (!wasCut && !sleep.wait_for(lock, done, std::chrono::milliseconds(50),
                                              [&] { return done.stop_requested(); })) {
                wasCut = deadline.hasExpired() || progress.cancelled();
                if (silence.hasExpired() && !std::exchange(hasTold, true)) {
                    onSilence();
                }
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

int Link::awaitAnswer(Progress& progress, const std::function<int()>& request) const
{
    return await(progress, m_endpoint.connectSeconds, request,
                 [&] { progress.warn(goneSilent(m_endpoint)); });
}

// When the server hangs up during a login, libssh 0.10 waits out its whole timeout. So that is made short,
// and the step is taken up again for as long as the link lives.
int Link::awaitLogin(const Progress& progress, int limitSeconds, const std::function<int()>& step) const
{
    const long oneSecond = 1;
    ssh_options_set(m_session, SSH_OPTIONS_TIMEOUT, &oneSecond);
    const auto restore =
        qScopeGuard([this] { ssh_options_set(m_session, SSH_OPTIONS_TIMEOUT, &patientSeconds); });
    return await(progress, limitSeconds, [&] {
        int result = step();
        while (result == SSH_AUTH_AGAIN && ssh_is_connected(m_session) != 0) {
            result = step();
        }
        return result;
    });
}

SshChannel Link::openChannel(Progress& progress) const
{
    SshChannel channel(ssh_channel_new(m_session));
    if (channel && awaitAnswer(progress, [&] { return ssh_channel_open_session(channel.get()); }) == SSH_OK) {
        return channel;
    }
    if (ssh_get_error_code(m_session) == SSH_REQUEST_DENIED && ssh_is_connected(m_session) != 0) {
        return nullptr;
    }
    cut();
    throw lost();
}

void Link::serve(std::chrono::milliseconds wait, int alsoWatch) const
{
    const bool hasToSend = (ssh_get_poll_flags(m_session) & SSH_WRITE_PENDING) != 0;
    std::array<pollfd, 2> waits{
        {{socket(), static_cast<short>(POLLIN | (hasToSend ? POLLOUT : 0)), 0}, {alsoWatch, POLLIN, 0}}};
    poll(waits.data(), waits.size(), static_cast<int>(wait.count()));
    if (waits[0].revents == 0 || ssh_is_connected(m_session) == 0) {
        return;
    }
    // Not ssh_channel_poll, which reads nothing more after the end of the output, where the exit code is
    // still to come.
    const std::unique_ptr<ssh_event_struct, FreedBy<ssh_event_free>> event(ssh_event_new());
    ssh_event_add_session(event.get(), m_session);
    ssh_event_dopoll(event.get(), 0);
    ssh_event_remove_session(event.get(), m_session);
}

void Link::cut() const
{
    shutdown(m_socket.get(), SHUT_RDWR);
}

Error Link::lost(const QString& why) const
{
    // libssh keeps its last message, which may be from before the loss, and has no code for it.
    const QString said = QString::fromUtf8(ssh_get_error(m_session));
    const bool saysNothing = said.isEmpty() || said.contains("Success") || said.contains("disconnected") ||
                             said.contains("in progress");
    const QString likely = saysNothing ? "The other end closed it." : said + '.';
    return lostConnection(m_endpoint, why.isEmpty() ? likely : why);
}

Descriptor connectTcp(const Endpoint& endpoint, const Progress& progress)
{
    const auto unreachable = [&](const QString& why) {
        return Error(QString("Cannot reach %1 on port %2.").arg(endpoint.host).arg(endpoint.port), why + '.',
                     "Check the host, the port and the network.");
    };
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int failure = getaddrinfo(endpoint.host.toUtf8().constData(),
                                        QByteArray::number(endpoint.port).constData(), &wanted, &found)) {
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

} // namespace hpcdeck::ssh
