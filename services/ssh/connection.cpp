#include "services/ssh/connection.h"

#include "services/core/log.h"
#include "services/ssh/library_transport.h"
#include "services/ssh/local_transport.h"
#include "services/ssh/relay.h"
#include "services/ssh/system_transport.h"

#include <QDeadlineTimer>

namespace hpcdeck::ssh {
namespace {

std::unique_ptr<Transport> throughLibrary(const Route& route, Keyring& keyring, Progress& progress)
{
    std::shared_ptr<Relay> relay;
    if (route.size() > 1) {
        relay = std::make_shared<Relay>(
            std::make_unique<Connection>(route.first(route.size() - 1), keyring, progress));
    }
    return std::make_unique<LibraryTransport>(route.last(), relay, keyring, progress);
}

std::unique_ptr<Transport> transportFor(const Route& route, Keyring& keyring, Progress& progress)
{
    if (route.last().isThisMachine) {
        return std::make_unique<LocalTransport>();
    }
    const OpenSshCall& call = route.last().openSsh;
    QString reason = call.neededFor;
    if (reason.isEmpty()) {
        try {
            return throughLibrary(route, keyring, progress);
        } catch (const Error& error) {
            if (error.topic() != Error::Topic::NeedsOpenSsh || call.host.isEmpty()) {
                throw;
            }
            reason = error.cause();
        }
    }
    qCDebug(logs::ssh) << "using the system's ssh:" << reason;
    return std::make_unique<SystemTransport>(route.last(), keyring, progress);
}

} // namespace

Connection::Connection(const Route& route, Keyring& keyring, Progress& progress)
    : m_endpoint(route.last()), m_transport(transportFor(route, keyring, progress))
{
}

Connection::Connection(const Endpoint& endpoint, std::shared_ptr<Relay> relay, Keyring& keyring,
                       Progress& progress)
    : m_endpoint(endpoint),
      m_transport(std::make_unique<LibraryTransport>(endpoint, std::move(relay), keyring, progress))
{
}

bool Connection::isAlive() const
{
    for (qint64 before = -1; before != m_transport->bytesReceived() && !m_transport->isLost();) {
        before = m_transport->bytesReceived();
        m_transport->serve(std::chrono::milliseconds(0), -1);
    }
    return !m_transport->isLost();
}

std::unique_ptr<Channel> Connection::startShell(Progress& progress)
{
    return m_transport->start("exec /bin/sh", progress);
}

void Connection::awaitMore(Channel& channel, const Progress& progress)
{
    progress.throwIfCancelled();
    m_transport->serve(std::chrono::milliseconds(50), -1);
    if (channel.out.size() + channel.err.size() > largestOutput) {
        m_transport->cut();
        throw Error("The answer from " + m_endpoint.host + " is too large.",
                    QString("The limit is %1 MiB.").arg(largestOutput >> 20),
                    "Check what the login's profile and Slurm's commands print.");
    }
    // 255 is also what ssh ends with when it fails itself.
    if (channel.exitCode().value_or(255) == 255 && m_transport->isLost()) {
        throw m_transport->lost();
    }
}

Error Connection::timedOut(std::chrono::seconds limit)
{
    m_transport->cut();
    return lostConnection(m_endpoint, QString("It did not answer within %1 s.").arg(limit.count()));
}

Output Connection::run(const QByteArray& script, Progress& progress, std::chrono::seconds limit,
                       const std::function<void(const QByteArray&)>& follow)
{
    const std::unique_ptr<Channel> shell = startShell(progress);
    // The braces make the shell read all of it before anything in it can read the same input.
    shell->write("{\n" + script + "\n} </dev/null\n");
    shell->closeInput();
    for (const QDeadlineTimer deadline(limit); !shell->exitCode(); awaitMore(*shell, progress)) {
        if (deadline.hasExpired()) {
            throw timedOut(limit);
        }
        if (follow) {
            follow(shell->out);
        }
    }
    Output output{shell->exitCode().value(), shell->out, shell->err};
    qCDebug(logs::ssh) << "a script of" << script.size() << "bytes on" << m_endpoint.host << "ended with"
                       << output.exitCode << "and printed" << output.out.size() << "bytes";
    return output;
}

void requireSshServer(const Endpoint& endpoint, const Progress& progress)
{
    const Link link(endpoint, connectTcp(endpoint, progress));
    if (link.await(progress, endpoint.connectSeconds, [&] { return ssh_connect(link.session()); }) !=
        SSH_OK) {
        throw Error("No SSH server answers at " + endpoint.title() + '.', link.lost().why(),
                    link.lost().advice());
    }
}

} // namespace hpcdeck::ssh
