// LibraryTransport::interact: the operator's own terminal on a remote command.

#include "services/ssh/library_transport.h"
#include "services/ssh/remote_command.h"

#include <QElapsedTimer>

#include <csignal>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>

namespace hpcdeck::ssh {
namespace {

volatile std::sig_atomic_t endingSignal = 0;

// Passes every key through untouched, and undoes that however we end.
class RawTerminal {
public:
    explicit RawTerminal(bool raw) : m_raw(raw && tcgetattr(STDIN_FILENO, &m_settings) == 0)
    {
        endingSignal = 0;
        struct sigaction note = {};
        note.sa_handler = [](int signal) { endingSignal = signal; };
        for (auto& [signal, before] : m_handlers) {
            sigaction(signal, &note, &before);
        }
        if (m_raw) {
            termios changed = m_settings;
            cfmakeraw(&changed);
            tcsetattr(STDIN_FILENO, TCSADRAIN, &changed);
        }
    }

    ~RawTerminal()
    {
        if (m_raw) {
            tcsetattr(STDIN_FILENO, TCSADRAIN, &m_settings);
        }
        for (const auto& [signal, before] : m_handlers) {
            sigaction(signal, &before, nullptr);
        }
    }

private:
    termios m_settings{};
    bool m_raw;
    std::array<std::pair<int, struct sigaction>, 3> m_handlers{{{SIGINT, {}}, {SIGTERM, {}}, {SIGHUP, {}}}};
};

std::pair<int, int> terminalSize()
{
    winsize size{};
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) {
        return {80, 24};
    }
    return {size.ws_col, size.ws_row};
}

void writeAll(QByteArrayView bytes, bool isError)
{
    while (!bytes.isEmpty()) {
        const ssize_t written =
            ::write(isError ? STDERR_FILENO : STDOUT_FILENO, bytes.data(), static_cast<size_t>(bytes.size()));
        if (written < 0 && errno != EINTR && errno != EAGAIN) {
            endingSignal = SIGPIPE;
            return;
        }
        bytes = bytes.sliced(std::max<ssize_t>(written, 0));
    }
}

// False once our input has ended.
bool forwardInput(RemoteCommand& command, size_t room)
{
    std::array<char, 1 << 15> buffer{};
    if (pollfd input{STDIN_FILENO, POLLIN, 0}; room == 0 || poll(&input, 1, 0) <= 0) {
        return true;
    }
    const ssize_t size = read(STDIN_FILENO, buffer.data(), std::min(room, buffer.size()));
    if (size > 0) {
        command.write(QByteArrayView(buffer.data(), size));
    } else if (size == 0 || errno != EINTR) {
        command.closeInput();
        return false;
    }
    return true;
}

} // namespace

int LibraryTransport::interact(const QString& command, bool withTerminal)
{
    Progress none;
    RemoteCommand remote(*m_link, none);
    if (remote.exitCode()) {
        throw m_link->lost(remote.err.trimmed());
    }
    std::pair<int, int> size = terminalSize();
    if (withTerminal) {
        ssh_channel_request_pty_size(remote.channel(), qPrintable(qEnvironmentVariable("TERM", "xterm")),
                                     size.first, size.second);
    }
    const RawTerminal terminal(withTerminal);
    remote.start(command, none);

    QElapsedTimer quiet;
    quiet.start();
    for (bool hasInput = true; endingSignal == 0;) {
        const size_t room = hasInput ? ssh_channel_window_size(remote.channel()) : 0;
        serve(std::chrono::milliseconds(remote.exitCode() ? 0 : 100), room > 0 ? STDIN_FILENO : -1);
        writeAll(std::exchange(remote.out, {}), false);
        writeAll(std::exchange(remote.err, {}), true);
        if (const std::optional<int> exitCode = remote.exitCode()) {
            return *exitCode;
        }
        if (isLost()) {
            throw lost();
        }
        if (const int seconds = m_link->endpoint().keepAliveSeconds;
            seconds > 0 && quiet.hasExpired(seconds * 1000LL)) {
            ssh_send_ignore(m_link->session(), "");
            quiet.start();
        }
        hasInput = hasInput && forwardInput(remote, room);
        if (withTerminal && terminalSize() != size) {
            size = terminalSize();
            ssh_channel_change_pty_size(remote.channel(), size.first, size.second);
        }
    }
    ssh_channel_request_send_signal(remote.channel(), nameOfSignal(endingSignal).constData());
    return 128 + endingSignal;
}

} // namespace hpcdeck::ssh
