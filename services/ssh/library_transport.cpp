#include "services/ssh/library_transport.h"

#include "services/core/log.h"
#include "services/ssh/authentication.h"
#include "services/ssh/host_keys.h"
#include "services/ssh/relay.h"
#include "services/ssh/remote_command.h"

#include <csignal>
#include <sys/socket.h>

namespace hpcdeck::ssh {

LibraryTransport::LibraryTransport(const Endpoint& endpoint, std::shared_ptr<Relay> relay, Keyring& keyring,
                                   Progress& progress)
    : m_relay(std::move(relay))
{
    qCDebug(logs::ssh) << "connecting to" << endpoint.host << "on port" << endpoint.port;
    const HostKeyCheck check(endpoint, keyring);
    QString key;
    for (const QString& algorithms : check.algorithmOffers()) {
        key = shakeHands(endpoint, algorithms, progress);
        if (check.matchesPin(key)) {
            break;
        }
    }
    qCDebug(logs::ssh) << endpoint.host << "shows the host key" << key;
    check.verify(key, progress);
    authenticate(*m_link, keyring, progress);
}

LibraryTransport::~LibraryTransport()
{
    m_link.reset();
    if (m_proxy) {
        m_proxy->signalAll(SIGHUP);
    }
}

// Returns the server's host key.
QString LibraryTransport::shakeHands(const Endpoint& endpoint, const QString& algorithms,
                                     const Progress& progress)
{
    Descriptor socket;
    Descriptor complaints;
    if (m_relay) {
        socket = m_relay->open(endpoint.host, endpoint.port, progress);
    } else if (!endpoint.proxyCommand.isEmpty()) {
        auto [ours, theirs] = socketPair();
        auto [heard, said] = socketPair();
        // Once nobody reads what it says, it must neither block nor die of that.
        m_proxy = std::make_unique<Detached>(
            Command{"/bin/sh", {"-c", "trap '' PIPE; exec " + endpoint.proxyCommand}},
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
        // libssh has no code for this.
        if (QByteArray(ssh_get_error(session)).contains("no match for method")) {
            throw Error("The SSH server at " + endpoint.title() +
                            " offers no algorithm that this libssh has.",
                        m_link->lost().why(), "Allow curve25519-sha256 and ssh-ed25519 in its sshd_config.",
                        Error::Kind::Refused)
                .about(Error::Topic::NeedsOpenSsh);
        }
        QByteArray said(1000, 0);
        said.resize(std::max<ssize_t>(0, recv(complaints.get(), said.data(), 1000, MSG_DONTWAIT)));
        const Error cause =
            m_link->lost(said.isEmpty() ? QString() : "Its ProxyCommand said: " + QString::fromUtf8(said));
        throw Error("No SSH server answers at " + endpoint.title() + '.', cause.why(), cause.advice());
    }
    const SshKey owner(key);
    char* base64 = nullptr;
    ssh_pki_export_pubkey_base64(key, &base64);
    const std::unique_ptr<char, FreedBy<ssh_string_free_char>> text(base64);
    return QString(ssh_key_type_to_char(ssh_key_type(key))) + ' ' + base64;
}

std::unique_ptr<Channel> LibraryTransport::start(const QString& command, Progress& progress)
{
    auto channel = std::make_unique<RemoteCommand>(*m_link, progress);
    channel->start(command, progress);
    return channel;
}

void LibraryTransport::cut()
{
    m_isCut = true;
    m_link->cut();
}

} // namespace hpcdeck::ssh
