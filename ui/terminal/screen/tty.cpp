#include "ui/terminal/screen/tty.h"

#include "services/core/error.h"
#include "ui/terminal/screen/paint.h"

#include <csignal>
#include <fcntl.h>
#include <ftxui/screen/screen.hpp>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

namespace hpcdeck::terminal {
namespace {

// The second screen, no cursor, no wrapping, and marks around what is pasted.
constexpr std::string_view entering = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[2J";
// Presses and the wheel, reported as text.
constexpr std::string_view takingMouse = "\x1b[?1000h\x1b[?1006h";
constexpr std::string_view leaving = "\x1b[0m\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";
constexpr std::array heeded{SIGWINCH, SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT};
constexpr std::array fatal{SIGQUIT, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL, SIGUSR1,
                           SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ, SIGTRAP, SIGSYS};

// Signal handlers use these.
termios settingsBefore;
volatile sig_atomic_t isRaw = 0;
volatile sig_atomic_t signalPipe = -1;

void sendToTerminal(std::string_view bytes)
{
    while (!bytes.empty()) {
        const ssize_t written = write(STDOUT_FILENO, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR && errno != EAGAIN) {
            return;
        }
        bytes.remove_prefix(static_cast<size_t>(std::max<ssize_t>(written, 0)));
    }
}

void restoreTerminal()
{
    if (isRaw != 0) {
        isRaw = 0;
        sendToTerminal(leaving);
        tcsetattr(STDIN_FILENO, TCSANOW, &settingsBefore);
    }
}

void handleWith(int signal, void (*handler)(int))
{
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
}

void noteSignal(int signal)
{
    const int before = errno;
    const char number = static_cast<char>(signal);
    std::ignore = write(signalPipe, &number, 1);
    errno = before;
}

void restoreAndDie(int signal)
{
    restoreTerminal();
    handleWith(signal, SIG_DFL);
    std::ignore = raise(signal);
}

} // namespace

Tty::Tty() : m_input(STDIN_FILENO, QSocketNotifier::Read)
{
    std::array<int, 2> ends{};
    if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0 || qgetenv("TERM") == "dumb" ||
        pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
        throw Error::input("The terminal console needs a terminal.",
                           "Its input or output is none, or TERM is dumb.",
                           "Over ssh, add -t. For scripts, see `hpcdeck --help`.");
    }
    m_signalReader = Descriptor(ends[0]);
    m_signalWriter = Descriptor(ends[1]);
    signalPipe = ends[1];
    connect(&m_signals.emplace(ends[0], QSocketNotifier::Read), &QSocketNotifier::activated, this,
            &Tty::readSignal);
    connect(&m_input, &QSocketNotifier::activated, this, &Tty::readKeys);
    std::for_each(heeded.begin(), heeded.end(), [](int signal) { handleWith(signal, noteSignal); });
    std::for_each(fatal.begin(), fatal.end(), [](int signal) { handleWith(signal, restoreAndDie); });

    m_escapePause.setSingleShot(true);
    m_escapePause.setInterval(25);
    m_escapePause.callOnTimeout(this, [this] { onKeys(m_reader.flush()); });
    enter();
}

Tty::~Tty()
{
    leave();
    std::for_each(heeded.begin(), heeded.end(), [](int signal) { handleWith(signal, SIG_DFL); });
}

void Tty::enter()
{
    if (isRaw == 0) {
        tcgetattr(STDIN_FILENO, &settingsBefore);
    }
    termios raw = settingsBefore;
    cfmakeraw(&raw);
    isRaw = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    sendToTerminal(m_takesMouse ? takingMouse : "");
    sendToTerminal(entering);
    m_lines.clear();
    m_entered = true;
    m_input.setEnabled(true);
}

void Tty::takeMouse()
{
    m_takesMouse = true;
    sendToTerminal(m_entered ? takingMouse : "");
}

void Tty::leave()
{
    m_entered = false;
    m_input.setEnabled(false);
    restoreTerminal();
}

void Tty::suspend()
{
    const bool wasOurs = m_entered;
    leave();
    // The whole job, or the shell would not notice. Where no shell could continue it, the kernel drops the
    // signal.
    handleWith(SIGTSTP, SIG_DFL);
    kill(0, SIGTSTP);
    handleWith(SIGTSTP, noteSignal);
    if (wasOurs) {
        enter();
        onResize();
    }
}

QSize Tty::size() const
{
    winsize size{};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_col > 0 && size.ws_row > 0 ? QSize(size.ws_col, size.ws_row) : QSize(80, 24);
}

void Tty::draw(const ftxui::Element& frame)
{
    if (!m_entered) {
        return;
    }
    ftxui::Screen screen(size().width(), size().height());
    ftxui::Render(screen, frame);
    if (!paint::hasUnicode()) {
        paint::makeAscii(screen);
    }
    const QByteArrayList lines = QByteArray::fromStdString(screen.ToString()).replace('\r', "").split('\n');
    QByteArray changes;
    for (qsizetype index = 0; index < lines.size(); ++index) {
        if (lines[index] != m_lines.value(index)) {
            changes += "\x1b[" + QByteArray::number(index + 1) + ";1H" + lines[index];
        }
    }
    m_lines = lines;
    sendToTerminal({changes.constData(), static_cast<size_t>(changes.size())});
}

void Tty::readKeys()
{
    QByteArray bytes(1 << 14, Qt::Uninitialized);
    const ssize_t size = read(STDIN_FILENO, bytes.data(), static_cast<size_t>(bytes.size()));
    if (size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN)) {
        leave();
        onEnd(SIGHUP);
        return;
    }
    bytes.resize(std::max<ssize_t>(size, 0));
    const QList<Key> keys = m_reader.read(bytes);
    if (m_reader.isWaiting()) {
        m_escapePause.start();
    } else {
        m_escapePause.stop();
    }
    onKeys(keys);
}

void Tty::readSignal()
{
    for (char signal = 0; read(m_signalReader.get(), &signal, 1) == 1;) {
        if (signal == SIGTSTP) {
            suspend();
        } else if (signal != SIGWINCH && signal != SIGCONT) {
            onEnd(signal);
        } else if (m_entered) {
            enter();
            onResize();
        }
    }
}

} // namespace hpcdeck::terminal
