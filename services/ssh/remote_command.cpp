#include "services/ssh/remote_command.h"

#include <csignal>
#include <cstring>

namespace hpcdeck::ssh {

// glibc has this only from 2.32 on.
QByteArray nameOfSignal(int signal)
{
    static const QByteArrayList names =
        QByteArray("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT "
                   "CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH POLL PWR SYS")
            .split(' ');
    return names.value(signal - 1);
}

RemoteCommand::RemoteCommand(const Link& link, Progress& progress)
    : m_link(link), m_channel(link.openChannel(progress))
{
    if (!m_channel) {
        err = "The server allows no further session.\n";
        m_closed = true;
        return;
    }
    m_callbacks.size = sizeof m_callbacks;
    m_callbacks.userdata = this;
    m_callbacks.channel_data_function = [](ssh_session, ssh_channel, void* data, uint32_t size, int isError,
                                           void* self) {
        auto* command = static_cast<RemoteCommand*>(self);
        (isError != 0 ? command->err : command->out).append(static_cast<char*>(data), size);
        return static_cast<int>(size);
    };
    m_callbacks.channel_exit_status_function = [](ssh_session, ssh_channel, int status, void* self) {
        static_cast<RemoteCommand*>(self)->m_exitCode = status;
    };
    m_callbacks.channel_exit_signal_function = [](ssh_session, ssh_channel, const char* name, int,
                                                  const char*, const char*, void* self) {
        for (int signal = 1; signal <= SIGSYS; ++signal) {
            if (nameOfSignal(signal) == name) {
                static_cast<RemoteCommand*>(self)->m_exitCode = 128 + signal;
            }
        }
    };
    m_callbacks.channel_close_function = [](ssh_session, ssh_channel, void* self) {
        static_cast<RemoteCommand*>(self)->m_closed = true;
    };
    ssh_set_channel_callbacks(channel(), &m_callbacks);
}

RemoteCommand::~RemoteCommand()
{
    if (m_channel) {
        ssh_remove_channel_callbacks(channel(), &m_callbacks);
    }
}

void RemoteCommand::start(const QString& command, Progress& progress)
{
    const auto request = [&] {
        return command.isEmpty() ? ssh_channel_request_shell(channel())
                                 : ssh_channel_request_exec(channel(), command.toUtf8().constData());
    };
    if (!m_closed && m_link.awaitAnswer(progress, request) != SSH_OK) {
        throw m_link.lost();
    }
}

void RemoteCommand::write(QByteArrayView bytes)
{
    // It takes less than all where the other side has not read for a while.
    for (int taken = 1; !m_closed && !bytes.isEmpty() && taken > 0;
         bytes = bytes.sliced(std::max(taken, 0))) {
        taken = ssh_channel_write(channel(), bytes.data(), static_cast<uint32_t>(bytes.size()));
    }
}

void RemoteCommand::closeInput()
{
    if (!m_closed) {
        ssh_channel_send_eof(channel());
    }
}

std::optional<int> RemoteCommand::exitCode()
{
    const bool hasEnded = m_closed || (m_exitCode && ssh_channel_is_eof(channel()) != 0);
    return hasEnded ? std::optional(m_exitCode.value_or(255)) : std::nullopt;
}

} // namespace hpcdeck::ssh
