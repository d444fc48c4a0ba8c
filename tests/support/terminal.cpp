#include "tests/support/terminal.h"

#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <fcntl.h>
#include <pty.h>
#include <unistd.h>

namespace hpcdeck {

Terminal::Terminal(const QStringList& arguments)
{
    int master = -1;
    int slave = -1;
    openpty(&master, &slave, nullptr, nullptr, nullptr);
    m_master = Descriptor(master);
    m_slave = Descriptor(slave);
    fcntl(master, F_SETFL, O_NONBLOCK);
    m_program.emplace(hpcdeckCommand(arguments), QMap<int, int>{{0, slave}, {1, slave}, {2, slave}});
}

void Terminal::type(const QByteArray& keys) const
{
    QCOMPARE(write(m_master.get(), keys.constData(), keys.size()), keys.size());
}

void Terminal::resize(unsigned short rows, unsigned short columns) const
{
    const winsize size{rows, columns};
    ioctl(m_master.get(), TIOCSWINSZ, &size);
}

bool Terminal::shows(const QByteArray& text)
{
    return eventually(
        [&] {
            std::array<char, 4096> buffer{};
            m_screen.append(buffer.data(), std::max<ssize_t>(0, read(m_master.get(), buffer.data(), buffer.size())));
            return m_screen.contains(text);
        },
        60);
}

std::optional<int> Terminal::exitCode()
{
    eventually([&] { return m_program.value().exitCode().has_value(); }, 60);
    return m_program.value().exitCode();
}

} // namespace hpcdeck
