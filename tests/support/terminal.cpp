#include "tests/support/terminal.h"

#include "tests/support/sandbox.h"
#include "tests/support/suites.h"

#include <QElapsedTimer>
#include <QRegularExpression>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <termios.h>
#include <unistd.h>

namespace hpcdeck {

Terminal::Terminal(const QStringList& arguments, const QStringList& environment)
    : Terminal(Command{"env", environment + QStringList(hpcdeckCommand({}).program) + arguments})
{
}

Terminal::Terminal(const Command& command)
{
    int master = -1;
    int slave = -1;
    openpty(&master, &slave, nullptr, nullptr, nullptr);
    m_master = Descriptor(master);
    m_slave = Descriptor(slave);
    fcntl(master, F_SETFL, O_NONBLOCK);
    // Opening it by name makes it the session's controlling terminal.
    const QStringList words =
        QStringList{"-c", R"(exec env TERM=xterm "$@" <>"$0")", ptsname(master), command.program} +
        command.arguments;
    Command shell{"/bin/sh", words};
    shell.environment = command.environment;
    m_program.emplace(shell, QMap<int, int>{{0, slave}, {1, slave}, {2, slave}});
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

double Terminal::timeAnswerTo(const QByteArray& keys)
{
    output();
    QElapsedTimer clock;
    clock.start();
    type(keys);
    pollfd answer{m_master.get(), POLLIN, 0};
    poll(&answer, 1, 1000);
    return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

const QByteArray& Terminal::output()
{
    std::array<char, 4096> buffer{};
    for (ssize_t size = 0; (size = read(m_master.get(), buffer.data(), buffer.size())) > 0;) {
        m_screen.append(buffer.data(), size);
    }
    return m_screen;
}

bool Terminal::shows(const QByteArray& text)
{
    return eventually([&] { return output().contains(text); }, 60);
}

std::optional<int> Terminal::exitCode()
{
    waitUntil(
        "the console has ended", [&] { return output(), m_program.value().exitCode().has_value(); }, 60);
    return m_program.value().exitCode();
}

QString Terminal::screen()
{
    static const QRegularExpression line(R"(\x1b\[(\d+);1H((?:[^\x1b]++|\x1b\[[\d;]*m)*+))");
    static const QRegularExpression style(R"(\x1b\[[\d;]*m)");
    const QByteArray& all = output();
    const QString since = QString::fromUtf8(all.mid(std::max<qsizetype>(all.lastIndexOf("\x1b[2J"), 0)));
    QMap<int, QString> lines;
    for (const QRegularExpressionMatch& match : line.globalMatch(since)) {
        lines[match.captured(1).toInt()] = match.captured(2).remove(style);
    }
    return lines.values().join('\n');
}

void Terminal::press(const QByteArray& keys, const QString& expected, int seconds)
{
    type(keys);
    if (!eventually([&] { return screen().simplified().contains(expected); }, seconds)) {
        throw Error("The screen never showed: " + expected, screen(), {});
    }
}

void Terminal::click(const QString& target, const QString& expected, Qt::MouseButton button)
{
    press({}, target);
    const QString shown = screen();
    const QString before = shown.first(shown.indexOf(target));
    const QString report = QString("\x1b[<%1;%2;%3")
                               .arg(button == Qt::RightButton ? 2 : 0)
                               .arg(before.size() - before.lastIndexOf('\n'))
                               .arg(before.count('\n') + 1);
    press((report + 'M' + report + 'm').toUtf8(), expected);
}

bool Terminal::isCooked() const
{
    termios settings{};
    tcgetattr(m_slave.get(), &settings);
    return (settings.c_lflag & (ECHO | ICANON)) == (ECHO | ICANON);
}

} // namespace hpcdeck
