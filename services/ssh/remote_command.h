#pragma once

#include "services/ssh/link.h"

#include <libssh/callbacks.h>

namespace hpcdeck {

// One command or shell on an SSH connection.
class RemoteCommand {
public:
    using Receiver = std::function<void(QByteArrayView bytes, bool isError)>;

    RemoteCommand(const Link& link, const Progress& progress, Receiver receiver);
    RemoteCommand(const RemoteCommand&) = delete;
    RemoteCommand& operator=(const RemoteCommand&) = delete;
    ~RemoteCommand();

    ssh_channel channel() const { return m_channel.get(); }

    // Starts a login shell where the command is empty.
    void start(const QString& command);
    void write(QByteArrayView bytes);
    void closeInput();
    // Passes on what arrives within `wait`, which also ends when `alsoWatch` can be read. True once the command has ended.
    bool advance(std::chrono::milliseconds wait, int alsoWatch = -1);
    // 128 plus the signal's number, where one ended it.
    int exitCode() const { return m_exitCode.value_or(255); }

private:
    const Link& m_link;
    const Progress& m_progress;
    Receiver m_receiver;
    ssh_channel_callbacks_struct m_callbacks{};
    SshChannel m_channel;
    std::optional<int> m_exitCode;
    bool m_closed = false;
};

} // namespace hpcdeck
