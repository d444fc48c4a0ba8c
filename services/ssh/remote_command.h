#pragma once

#include "services/ssh/link.h"
#include "services/ssh/transport.h"

#include <libssh/callbacks.h>

namespace hpcdeck::ssh {

// As SSH names it: "TERM". Empty for a number that is no signal.
QByteArray nameOfSignal(int signal);

// One command or shell on a libssh session.
class RemoteCommand : public Channel {
public:
    RemoteCommand(const Link& link, Progress& progress);
    RemoteCommand(const RemoteCommand&) = delete;
    RemoteCommand& operator=(const RemoteCommand&) = delete;
    ~RemoteCommand() override;

    // Null where the server has refused the session.
    ssh_channel channel() const { return m_channel.get(); }

    // Starts a login shell where the command is empty.
    void start(const QString& command, Progress& progress);
    void write(QByteArrayView bytes) override;
    void closeInput() override;
    std::optional<int> exitCode() override;

private:
    const Link& m_link;
    ssh_channel_callbacks_struct m_callbacks{};
    SshChannel m_channel;
    std::optional<int> m_exitCode;
    bool m_closed = false;
};

} // namespace hpcdeck::ssh
