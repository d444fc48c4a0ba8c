#include "services/ssh/process_transport.h"

#include "services/ssh/link.h"
#include <csignal>
#include <poll.h>
#include <sys/socket.h>

namespace hpcdeck::ssh {

class ProcessTransport::Client : public Channel {
public:
    Client(ProcessTransport& transport, const Command& command) : m_transport(transport)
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
        if (m_transport.m_closing == Closing::EndsProcess) {
            m_process->signalAll(SIGTERM);
        }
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
            if (m_exitCode) {
                m_transport.noteExit(*m_exitCode);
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

    ProcessTransport& m_transport;
    Descriptor m_input;
    Descriptor m_output;
    Descriptor m_errors;
    std::unique_ptr<Detached> m_process;
    std::optional<int> m_exitCode;
};

ProcessTransport::ProcessTransport(Closing closing) : m_closing(closing) {}

std::unique_ptr<Channel> ProcessTransport::start(const QString& command, Progress& /*progress*/)
{
    return std::make_unique<Client>(*this, clientFor(command, false));
}

void ProcessTransport::serve(std::chrono::milliseconds wait, int alsoWatch)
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

int ProcessTransport::interact(const QString& command, bool withTerminal)
{
    return runInTerminal(clientFor(command, withTerminal));
}

} // namespace hpcdeck::ssh
