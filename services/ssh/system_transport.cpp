#include "services/ssh/system_transport.h"

#include "services/ssh/link.h"
#include "services/ssh/ssh_options.h"

#include <csignal>
#include <poll.h>
#include <sys/socket.h>

namespace hpcdeck::ssh {

class SystemTransport::Client : public Channel {
public:
    Client(SystemTransport& transport, const Command& command) : m_transport(transport)
    {
        QMap<int, int> files;
        std::vector<Descriptor> theirs;
        for (Descriptor* stream : {&m_input, &m_output, &m_errors}) {
            auto ends = socketPair();
            *stream = std::move(ends.first);
            files[static_cast<int>(files.size())] = theirs.emplace_back(std::move(ends.second)).get();
        }
        m_process = std::make_unique<Detached>(command, files);
        m_transport.m_clients << this;
    }

    ~Client() override
    {
        m_transport.m_clients.removeOne(this);
        m_process->signalAll(SIGTERM);
    }

    void write(QByteArrayView bytes) override
    {
        send(m_input.get(), bytes.data(), static_cast<size_t>(bytes.size()), MSG_NOSIGNAL);
    }

    void closeInput() override { m_input = Descriptor(); }
    std::optional<int> exitCode() override { return m_exitCode; }

    std::array<int, 2> streams() const { return {m_output.get(), m_errors.get()}; }
    bool isEnding() const { return !m_output && !m_errors && !m_exitCode; }

    void advance()
    {
        receive(m_output, out);
        receive(m_errors, err);
        if (isEnding()) {
            m_exitCode = m_process->exitCode();
            if (m_exitCode == 255 && !isLiveMaster(m_transport.m_socket)) {
                m_transport.m_isLost = true;
            }
        }
    }

private:
    void receive(Descriptor& stream, QByteArray& text)
    {
        std::array<char, 1 << 16> buffer{};
        const ssize_t size = stream ? recv(stream.get(), buffer.data(), buffer.size(), MSG_DONTWAIT) : 0;
        if (size > 0) {
            text.append(buffer.data(), size);
            m_transport.m_received += size;
        } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
            stream = Descriptor();
        }
    }

    SystemTransport& m_transport;
    Descriptor m_input;
    Descriptor m_output;
    Descriptor m_errors;
    std::unique_ptr<Detached> m_process;
    std::optional<int> m_exitCode;
};

SystemTransport::SystemTransport(Endpoint endpoint, Keyring& keyring, Progress& progress)
    : m_endpoint(std::move(endpoint)), m_socket(m_endpoint.openSsh.liveMaster)
{
    // Another's login says nothing of a pinned key.
    if (m_socket.isEmpty() || !m_endpoint.pinnedKey.isEmpty()) {
        m_socket = m_master.emplace(m_endpoint, keyring, progress).socket();
    }
}

// Where the master refuses a session, ssh would log in again. The ProxyCommand makes that fail.
Command SystemTransport::clientFor(const QString& command, bool withTerminal) const
{
    QStringList arguments{withTerminal ? "-tt" : "-T", "-x", "-S", controlPathOf(m_socket)};
    for (const char* setting : {"ControlMaster=no", "ProxyCommand=false", "ClearAllForwardings=yes",
                                "RemoteCommand=none", "PermitLocalCommand=no", "LogLevel=ERROR"}) {
        arguments << "-o" << setting;
    }
    arguments << m_endpoint.openSsh.options << "--" << m_endpoint.openSsh.host;
    if (!command.isEmpty()) {
        arguments << command;
    }
    return {"ssh", arguments};
}

std::unique_ptr<Channel> SystemTransport::start(const QString& command, Progress& /*progress*/)
{
    return std::make_unique<Client>(*this, clientFor(command, false));
}

void SystemTransport::serve(std::chrono::milliseconds wait, int alsoWatch)
{
    std::vector<pollfd> waits{{alsoWatch, POLLIN, 0}};
    for (const Client* client : std::as_const(m_clients)) {
        for (const int stream : client->streams()) {
            waits.push_back({stream, POLLIN, 0});
        }
        if (client->isEnding()) {
            wait = std::min(wait, std::chrono::milliseconds(1));
        }
    }
    poll(waits.data(), waits.size(), static_cast<int>(wait.count()));
    for (Client* client : std::as_const(m_clients)) {
        client->advance();
    }
}

int SystemTransport::interact(const QString& command, bool withTerminal)
{
    return runInTerminal(clientFor(command, withTerminal));
}

void SystemTransport::cut()
{
    m_isLost = true;
    if (m_master) {
        m_master->end();
    }
}

Error SystemTransport::lost() const
{
    return lostConnection(m_endpoint, m_master ? m_master->complaint().section('\n', -1)
                                               : "The ControlMaster has ended.");
}

} // namespace hpcdeck::ssh
