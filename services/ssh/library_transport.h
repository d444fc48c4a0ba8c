#pragma once

#include "services/core/process.h"
#include "services/ssh/keyring.h"
#include "services/ssh/link.h"
#include "services/ssh/transport.h"

namespace hpcdeck::ssh {

class Relay;

// A connection made by libssh.
class LibraryTransport : public Transport {
public:
    // Reaches the endpoint through `relay`, or directly where that is null.
    LibraryTransport(const Endpoint& endpoint, std::shared_ptr<Relay> relay, Keyring& keyring,
                     Progress& progress);
    ~LibraryTransport() override;

    std::unique_ptr<Channel> start(const QString& command, Progress& progress) override;
    void serve(std::chrono::milliseconds wait, int alsoWatch) override { m_link->serve(wait, alsoWatch); }
    int interact(const QString& command, bool withTerminal) override;
    bool isLost() override { return m_isCut || ssh_is_connected(m_link->session()) == 0; }
    void cut() override;
    Error lost() const override { return m_link->lost(); }
    qint64 bytesReceived() const override { return m_link->bytesReceived(); }

    const Link& link() const { return *m_link; }

private:
    QString shakeHands(const Endpoint& endpoint, const QString& algorithms, const Progress& progress);

    std::shared_ptr<Relay> m_relay;
    std::unique_ptr<Detached> m_proxy;
    std::unique_ptr<Link> m_link;
    bool m_isCut = false;
};

} // namespace hpcdeck::ssh
