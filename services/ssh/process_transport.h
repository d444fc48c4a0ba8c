#pragma once

#include "services/core/process.h"
#include "services/ssh/transport.h"

namespace hpcdeck::ssh {

// A transport whose every channel is a process on this machine.
class ProcessTransport : public Transport {
public:
    std::unique_ptr<Channel> start(const QString& command, Progress& progress) override;
    void serve(std::chrono::milliseconds wait, int alsoWatch) override;
    int interact(const QString& command, bool withTerminal) override;
    qint64 bytesReceived() const override { return m_received; }

protected:
    // What closing a channel does, beside closing its streams.
    enum class Closing { EndsProcess, LeavesProcess };

    explicit ProcessTransport(Closing closing);

    // For a login shell, where the command is empty.
    virtual Command clientFor(const QString& command, bool withTerminal) const = 0;
    virtual void noteExit(int /*exitCode*/) {}

private:
    class Client;

    Closing m_closing;
    QList<Client*> m_clients;
    qint64 m_received = 0;
};

} // namespace hpcdeck::ssh
