#include "services/ssh/connection.h"

#include "services/ssh/authentication.h"
#include "services/ssh/host_keys.h"
#include "services/ssh/relay.h"
#include "services/ssh/remote_command.h"

#include <QDeadlineTimer>

#include <csignal>
#include <poll.h>
#include <sys/socket.h>

namespace hpcdeck {
namespace {

std::shared_ptr<Relay> relayThrough(const Route& jumps, Keyring& keyring, Progress& progress)
{
    return jumps.isEmpty() ? nullptr : std::make_shared<Relay>(std::make_unique<Connection>(jumps, keyring, progress));
}

} // namespace

Connection::Connection(const Route& route, Keyring& keyring, Progress& progress)
    : Connection(route.last(), relayThrough(route.first(route.size() - 1), keyring, progress), keyring, progress)
{
}

Connection::Connection(const Endpoint& endpoint, std::shared_ptr<Relay> relay, Keyring& keyring, Progress& progress)
    : m_relay(std::move(relay))
{
    open(endpoint, keyring, progress);
}

Connection::~Connection()
{
    m_link.reset();
    if (m_proxy) {
        m_proxy->signalAll(SIGHUP);
    }
}

void Connection::open(const Endpoint& endpoint, Keyring& keyring, Progress& progress)
{
    const HostKeyCheck check(endpoint, keyring);
    QString key;
    for (const QString& algorithms : check.algorithmOffers()) {
        key = shakeHands(endpoint, algorithms, progress);
        if (check.matchesPin(key)) {
            break;
        }
    }
    check.verify(key, progress);
    authenticate(*m_link, keyring, progress);
}

// Returns the server's host key.
QString Connection::shakeHands(const Endpoint& endpoint, const QString& algorithms, const Progress& progress)
{
    Descriptor socket;
    Descriptor complaints;
    if (m_relay) {
        socket = m_relay->open(endpoint.host, endpoint.port, progress);
    } else if (!endpoint.proxyCommand.isEmpty()) {
        auto [ours, theirs] = socketPair();
        auto [heard, said] = socketPair();
        // Once nobody reads what it says, it must neither block nor die of that.
        m_proxy = std::make_unique<Detached>(Command{"/bin/sh", {"-c", "trap '' PIPE; exec " + endpoint.proxyCommand}},
                                             QMap<int, int>{{0, theirs.get()}, {1, theirs.get()}, {2, said.get()}});
        socket = std::move(ours);
        complaints = std::move(heard);
    } else {
        socket = connectTcp(endpoint, progress);
    }

    m_link = std::make_unique<Link>(endpoint, std::move(socket));
    ssh_session session = m_link->session();
    ssh_options_set(session, SSH_OPTIONS_HOSTKEYS, algorithms.toLatin1().constData());
    ssh_key key = nullptr;
    if (m_link->await(progress, endpoint.connectSeconds, [&] { return ssh_connect(session); }) != SSH_OK ||
        ssh_get_server_publickey(session, &key) != SSH_OK) {
        QByteArray said(1000, 0);
        said.resize(std::max<ssize_t>(0, recv(complaints.get(), said.data(), 1000, MSG_DONTWAIT)));
        const Error cause = m_link->lost(said.isEmpty() ? QString() : "Its ProxyCommand said: " + QString::fromUtf8(said));
        throw Error("No SSH server answers at " + endpoint.title() + '.', cause.why(), cause.advice());
    }
    const SshKey owner(key);
    char* base64 = nullptr;
    ssh_pki_export_pubkey_base64(key, &base64);
    const std::unique_ptr<char, FreedBy<ssh_string_free_char>> text(base64);
    return QString(ssh_key_type_to_char(ssh_key_type(key))) + ' ' + base64;
}

Output Connection::run(const QByteArray& script, const Progress& progress, std::chrono::seconds limit)
{
    Output output;
    RemoteCommand command(*m_link, progress, [&](QByteArrayView bytes, bool isError) { (isError ? output.err : output.out) += bytes; });
    command.start("/bin/sh");
    // The braces make the shell read all of it before anything in it can read the same input.
    command.write("{\n" + script + "\n} </dev/null\n");
    command.closeInput();

    for (const QDeadlineTimer deadline(limit); !command.advance(std::chrono::milliseconds(50));) {
        progress.throwIfCancelled();
        if (output.out.size() + output.err.size() > largestOutput) {
            m_link->cut();
            throw Error("The answer from " + m_link->endpoint().host + " is too large.",
                        QString("The limit is %1 MiB.").arg(largestOutput >> 20),
                        "Check what the login's profile and Slurm's commands print.");
        }
        if (deadline.hasExpired()) {
            m_link->cut();
            throw m_link->lost(QString("It did not answer within %1 s.").arg(limit.count()));
        }
    }
    output.exitCode = command.exitCode();
    return output;
}

const Endpoint& Connection::endpoint() const
{
    return m_link->endpoint();
}

bool Connection::isAlive() const
{
    pollfd state{m_link->socket(), POLLRDHUP, 0};
    return ssh_is_connected(m_link->session()) != 0 && poll(&state, 1, 0) == 0;
}

qint64 Connection::bytesReceived() const
{
    return m_link->bytesReceived();
}

void requireSshServer(const Endpoint& endpoint, const Progress& progress)
{
    const Link link(endpoint, connectTcp(endpoint, progress));
    if (link.await(progress, endpoint.connectSeconds, [&] { return ssh_connect(link.session()); }) != SSH_OK) {
        throw Error("No SSH server answers at " + endpoint.title() + '.', link.lost().why(), link.lost().advice());
    }
}

} // namespace hpcdeck
