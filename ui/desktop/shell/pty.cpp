#include "ui/desktop/shell/pty.h"

#include "services/core/error.h"
#include <array>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace hpcdeck::desktop {

Pty::Pty(const QStringList& words, QSize size)
    : m_master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK)),
      m_readable(m_master.get(), QSocketNotifier::Read), m_writable(m_master.get(), QSocketNotifier::Write)
{
    std::array<char, 64> path{};
    if (unlockpt(m_master.get()) != 0 || ptsname_r(m_master.get(), path.data(), path.size()) != 0) {
        throw Error("No terminal can be opened.", qt_error_string(), "Close some other terminals.");
    }
    resize(size);
    const Descriptor slave(open(path.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
    // A session's leader gets the terminal that it opens first as its own.
    Command command{"/bin/sh", QStringList{"-c", R"(exec "$@" <>"$0" >&0 2>&0)", path.data()} + words};
    command.environment.insert("TERM", "xterm-256color");
    m_program.emplace(command, QMap<int, int>{{0, slave.get()}});

    m_writable.setEnabled(false);
    connect(&m_readable, &QSocketNotifier::activated, this, &Pty::readMore);
    connect(&m_writable, &QSocketNotifier::activated, this, &Pty::writeMore);
}

void Pty::write(QByteArrayView bytes)
{
    m_unwritten.append(bytes);
    writeMore();
}

void Pty::resize(QSize size) const
{
    const winsize cells{static_cast<unsigned short>(size.height()), static_cast<unsigned short>(size.width()),
                        0, 0};
    ioctl(m_master.get(), TIOCSWINSZ, &cells);
}

void Pty::readMore()
{
    std::array<char, 16'384> buffer{};
    const ssize_t count = read(m_master.get(), buffer.data(), buffer.size());
    if (count > 0) {
        Q_EMIT printed(QByteArray(buffer.data(), count));
    } else if (count == 0 || errno != EAGAIN) {
        m_readable.setEnabled(false);
        m_writable.setEnabled(false);
        Q_EMIT ended();
    }
}

void Pty::writeMore()
{
    const ssize_t count = ::write(m_master.get(), m_unwritten.data(), m_unwritten.size());
    m_unwritten.remove(0, count < 0 && errno != EAGAIN ? m_unwritten.size() : std::max<ssize_t>(count, 0));
    m_writable.setEnabled(!m_unwritten.isEmpty());
}

} // namespace hpcdeck::desktop
