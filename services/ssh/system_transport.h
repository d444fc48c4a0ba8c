#pragma once

#include "services/ssh/master.h"
#include "services/ssh/transport.h"

namespace hpcdeck::ssh {

// A connection made by the system's ssh. Each command is a client of one ControlMaster: the operator's own
// where that runs, or else one of hpcdeck's.
class SystemTransport : public Transport {
public:
    SystemTransport(Endpoint endpoint, Keyring& keyring, Progress& progress);

    std::unique_ptr<Channel> start(const QString& command, Progress& progress) override;
    void serve(std::chrono::milliseconds wait, int alsoWatch) override;
    int interact(const QString& command, bool withTerminal) override;
    bool isLost() override { return m_isLost || (m_master && m_master->hasEnded()); }
    void cut() override;
    Error lost() const override;
    qint64 bytesReceived() const override { return m_received; }

private:
    class Client;

    Command clientFor(const QString& command, bool withTerminal) const;

    Endpoint m_endpoint;
    std::optional<Master> m_master;
    QString m_socket;
    QList<Client*> m_clients;
    qint64 m_received = 0;
    bool m_isLost = false;
};

} // namespace hpcdeck::ssh
