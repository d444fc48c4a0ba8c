#include "services/ssh/system_transport.h"

#include "services/ssh/link.h"
#include "services/ssh/ssh_options.h"

namespace hpcdeck::ssh {

SystemTransport::SystemTransport(Endpoint endpoint, Keyring& keyring, Progress& progress)
    : ProcessTransport(Closing::EndsProcess), m_endpoint(std::move(endpoint)),
      m_socket(m_endpoint.openSsh.liveMaster)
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

void SystemTransport::noteExit(int exitCode)
{
    m_isLost = m_isLost || (exitCode == 255 && !isLiveMaster(m_socket));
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
