#include "services/ssh/remote_command.h"

#include <csignal>
#include <cstring>
#include <poll.h>

namespace hpcdeck {

RemoteCommand::RemoteCommand(const Link& link, const Progress& progress, Receiver receiver)
    : m_link(link), m_progress(progress), m_receiver(std::move(receiver)), m_channel(link.openChannel(progress))
{
    m_callbacks.size = sizeof m_callbacks;
    m_callbacks.userdata = this;
    m_callbacks.channel_data_function = [](ssh_session, ssh_channel, void* data, uint32_t size, int isError, void* self) {
        static_cast<RemoteCommand*>(self)->m_receiver(QByteArrayView(static_cast<char*>(data), size), isError != 0);
        return static_cast<int>(size);
    };
    m_callbacks.channel_exit_status_function = [](ssh_session, ssh_channel, int status, void* self) {
        static_cast<RemoteCommand*>(self)->m_exitCode = status;
    };
    m_callbacks.channel_exit_signal_function = [](ssh_session, ssh_channel, const char* name, int, const char*, const char*, void* self) {
        for (int signal = 1; signal <= SIGSYS; ++signal) {
            if (qstrcmp(sigabbrev_np(signal), name) == 0) {
                static_cast<RemoteCommand*>(self)->m_exitCode = 128 + signal;
            }
        }
    };
    m_callbacks.channel_close_function = [](ssh_session, ssh_channel, void* self) { static_cast<RemoteCommand*>(self)->m_closed = true; };
    ssh_set_channel_callbacks(channel(), &m_callbacks);
}

RemoteCommand::~RemoteCommand()
{
    ssh_remove_channel_callbacks(channel(), &m_callbacks);
}

void RemoteCommand::start(const QString& command)
{
    const auto request = [&] {
        return command.isEmpty() ? ssh_channel_request_shell(channel()) : ssh_channel_request_exec(channel(), command.toUtf8().constData());
    };
    if (m_link.await(m_progress, m_link.endpoint().connectSeconds, request) != SSH_OK) {
        throw m_link.lost();
    }
}

// A command that has already ended takes no input, which is no failure.
void RemoteCommand::write(QByteArrayView bytes)
{
    ssh_channel_write(channel(), bytes.data(), static_cast<uint32_t>(bytes.size()));
}

void RemoteCommand::closeInput()
{
    ssh_channel_send_eof(channel());
}

bool RemoteCommand::advance(std::chrono::milliseconds wait, int alsoWatch)
{
    const auto hasEnded = [this] { return m_closed || (m_exitCode && ssh_channel_is_eof(channel()) != 0); };
    if (hasEnded()) {
        return true;
    }
    const bool hasToSend = (ssh_get_poll_flags(m_link.session()) & SSH_WRITE_PENDING) != 0;
    std::array<pollfd, 2> waits{{{m_link.socket(), static_cast<short>(POLLIN | (hasToSend ? POLLOUT : 0)), 0}, {alsoWatch, POLLIN, 0}}};
    poll(waits.data(), waits.size(), static_cast<int>(wait.count()));
    // Not ssh_channel_poll, which reads nothing more after the end of the output, where the exit code is still to come.
    const std::unique_ptr<ssh_event_struct, FreedBy<ssh_event_free>> event(ssh_event_new());
    ssh_event_add_session(event.get(), m_link.session());
    ssh_event_dopoll(event.get(), 0);
    ssh_event_remove_session(event.get(), m_link.session());
    const bool failed = ssh_is_connected(m_link.session()) == 0;
    if (failed && !hasEnded()) {
        m_link.cut();
        throw m_link.lost();
    }
    return hasEnded();
}

} // namespace hpcdeck
