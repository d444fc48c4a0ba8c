#pragma once

#include "services/ssh/master.h"
#include "services/ssh/process_transport.h"

namespace hpcdeck::ssh {

// A connection made by the system's ssh. Each command is a client of one ControlMaster: the operator's own
// where that runs, or else one of hpcdeck's.
class SystemTransport : public ProcessTransport {
public:
    SystemTransport(Endpoint endpoint, Keyring& keyring, Progress& progress);

    bool isLost() override { return m_isLost || (m_master && m_master->hasEnded()); }
    void cut() override;
    Error lost() const override;

private:
    Command clientFor(const QString& command, bool withTerminal) const override;
    void noteExit(int exitCode) override;

    Endpoint m_endpoint;
    std::optional<Master> m_master;
    QString m_socket;
    bool m_isLost = false;
};

} // namespace hpcdeck::ssh
