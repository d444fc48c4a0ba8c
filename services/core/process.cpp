#include "services/core/process.h"

#include "services/core/files.h"
#include "services/core/log.h"
#include "services/core/paths.h"
#include <QCoreApplication>

#include <QDeadlineTimer>
#include <QDir>
#include <QFile>
#include <QScopeGuard>
#include <QStandardPaths>

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace hpcdeck {
namespace {

// The NUL-ended array of C strings that exec wants.
class CStrings {
public:
    explicit CStrings(const QStringList& texts)
    {
        m_bytes.reserve(static_cast<size_t>(texts.size()));
        for (const QString& text : texts) {
            m_pointers.push_back(m_bytes.emplace_back(text.toLocal8Bit()).data());
        }
        m_pointers.push_back(nullptr);
    }
    ~CStrings() { std::for_each(m_bytes.begin(), m_bytes.end(), wipe); }

    char* const* get() const { return m_pointers.data(); }

private:
    std::vector<QByteArray> m_bytes;
    std::vector<char*> m_pointers;
};

// QProcess does not do, in Qt 6.4, what these children need. It hands over no descriptor, such as a lock or a
// socket; a session of their own takes code run between fork and exec; startDetached tells no exit code; and
// its destructor sends SIGKILL, which would leave OpenTofu's state locked. `run` needs all but the first too.
int spawn(const Command& command, const QMap<int, int>& files, bool ownSession)
{
    constexpr int firstUnused = 10;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    const auto release = qScopeGuard([&] {
        posix_spawn_file_actions_destroy(&actions);
        posix_spawnattr_destroy(&attributes);
    });

    // Copies above the child's numbers, so that filling one number never overwrites the source of another.
    std::vector<Descriptor> sources;
    for (int number = 0; number < firstUnused; ++number) {
        if (files.value(number, -1) >= 0) {
            sources.emplace_back(fcntl(files[number], F_DUPFD_CLOEXEC, firstUnused));
            posix_spawn_file_actions_adddup2(&actions, sources.back().get(), number);
        } else if (number <= STDERR_FILENO) {
            posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
        } else {
            posix_spawn_file_actions_addclose(&actions, number);
        }
    }
    QStringList words = QStringList(command.program) + command.arguments;
#if __GLIBC_PREREQ(2, 34)
    posix_spawn_file_actions_addclosefrom_np(&actions, firstUnused);
    if (!command.folder.isEmpty()) {
        posix_spawn_file_actions_addchdir_np(&actions, QFile::encodeName(command.folder).constData());
    }
#else
    // The archive is built for a glibc that has neither of those two.
    for (const QString& open :
         QDir("/proc/self/fd").entryList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot)) {
        if (open.toInt() >= firstUnused) {
            posix_spawn_file_actions_addclose(&actions, open.toInt());
        }
    }
    if (!command.folder.isEmpty()) {
        words = QStringList{"/bin/sh", "-c", R"(cd -P -- "$0" && exec "$@")", command.folder} + words;
    }
#endif

    sigset_t every;
    sigset_t none;
    sigfillset(&every);
    sigemptyset(&none);
    posix_spawnattr_setsigdefault(&attributes, &every);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                              (ownSession ? POSIX_SPAWN_SETSID : 0));

    const CStrings arguments(words);
    const CStrings environment(command.environment.toStringList());
    pid_t pid = -1;
    const int failure =
        posix_spawnp(&pid, *arguments.get(), &actions, &attributes, arguments.get(), environment.get());
    if (failure != 0) {
        const QString where = command.folder.isEmpty() ? QString() : " in " + command.folder;
        throw Error("Cannot start " + command.program + where + '.', qt_error_string(failure),
                    "Run `hpcdeck doctor` to see what is missing.");
    }
    // Later arguments may be the operator's own: a ProxyCommand, or what `hpcdeck tofu` passes on.
    qCDebug(logs::process) << "process" << pid << "is" << command.program << command.arguments.value(0)
                           << "in" << command.folder;
    return pid;
}

std::optional<int> reap(int pid, int options)
{
    int status = 0;
    pid_t result = 0;
    do {
        result = waitpid(pid, &status, options);
    } while (result < 0 && errno == EINTR);
    if (result == 0) {
        return std::nullopt;
    }
    const int exitCode = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    qCDebug(logs::process) << "process" << pid << "ended with" << exitCode;
    return exitCode;
}

Descriptor fileInMemory(const QByteArray& text, const Command& reader)
{
    Descriptor file(memfd_create("input", MFD_CLOEXEC));
    if (pwrite(file.get(), text.constData(), static_cast<size_t>(text.size()), 0) != text.size()) {
        throw Error("Cannot pass input to " + reader.program + '.', qt_error_string(),
                    "Check the free memory.");
    }
    return file;
}

struct Pipe {
    Pipe()
    {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) {
            throw Error("Cannot make a pipe.", qt_error_string(), "Raise the limit on open files.");
        }
        reader = Descriptor(ends[0]);
        writer = Descriptor(ends[1]);
    }

    void drainInto(QByteArray& text)
    {
        std::array<char, 1 << 16> buffer{};
        const ssize_t size = read(reader.get(), buffer.data(), buffer.size());
        if (size > 0) {
            text.append(buffer.data(), size);
        } else if (size == 0 || errno != EINTR) {
            reader = Descriptor();
        }
    }

    Descriptor reader;
    Descriptor writer;
};

} // namespace

QString Output::complaint() const
{
    const QByteArray& said = err.trimmed().isEmpty() ? out : err;
    const QString text = QString::fromUtf8(said.right(2000)).trimmed();
    return text.isEmpty() ? QString("It ended with code %1.").arg(exitCode) : text;
}

Output run(const Command& command, const Progress& progress, std::chrono::seconds limit)
{
    Pipe out;
    Pipe err;
    const Descriptor input = fileInMemory(command.input, command);
    const Descriptor privateFile =
        command.privateFile.isEmpty() ? Descriptor() : fileInMemory(command.privateFile, command);
    Detached child(command, {{STDIN_FILENO, input.get()},
                             {STDOUT_FILENO, out.writer.get()},
                             {STDERR_FILENO, err.writer.get()},
                             {3, privateFile.get()}});
    out.writer = Descriptor();
    err.writer = Descriptor();
    const auto endIfLeftRunning = qScopeGuard([&] { child.signalAll(SIGTERM); });

    Output output;
    const QDeadlineTimer deadline(limit);
    while (out.reader || err.reader || !child.exitCode()) {
        progress.throwIfCancelled();
        if (deadline.hasExpired()) {
            throw Error(command.program + " did not finish.",
                        QString("It was stopped after %1 s.").arg(limit.count()), "Try again.");
        }
        std::array<pollfd, 2> waits{{{out.reader.get(), POLLIN, 0}, {err.reader.get(), POLLIN, 0}}};
        poll(waits.data(), waits.size(), out.reader || err.reader ? 50 : 1);
        if (waits[0].revents != 0) {
            out.drainInto(output.out);
        }
        if (waits[1].revents != 0) {
            err.drainInto(output.err);
        }
    }
    output.exitCode = *child.exitCode();
    return output;
}

int runInTerminal(const Command& command)
{
    return reap(spawn(command, {{0, 0}, {1, 1}, {2, 2}}, false), 0).value();
}

Detached::Detached(const Command& command, const QMap<int, int>& files) : m_pid(spawn(command, files, true))
{
}

Detached::Detached(const Command& command, const QString& logFile, int keep)
{
    const Descriptor log = createLogFile(logFile);
    m_pid = spawn(command, {{STDOUT_FILENO, log.get()}, {STDERR_FILENO, log.get()}, {9, keep}}, true);
}

Detached::~Detached()
{
    if (!exitCode()) {
        // It may end while this program does, so the thread uses nothing of ours.
        std::thread([pid = m_pid] { waitpid(pid, nullptr, 0); }).detach();
    }
}

std::optional<int> Detached::exitCode()
{
    if (!m_exitCode) {
        m_exitCode = reap(m_pid, WNOHANG);
    }
    return m_exitCode;
}

void Detached::signalAll(int signal)
{
    if (!exitCode()) {
        qCDebug(logs::process) << "sending signal" << signal << "to process" << m_pid;
        kill(-m_pid, signal);
    }
}

void restartProgram()
{
    QByteArrayList words;
    for (const QString& word : QCoreApplication::arguments()) {
        words << word.toLocal8Bit();
    }
    std::vector<char*> pointers;
    for (QByteArray& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    execv(qPrintable(QCoreApplication::applicationFilePath()), pointers.data());
    throw Error("hpcdeck could not restart itself.", qt_error_string(), "Start it again.");
}

QString findProgram(const QString& name)
{
    const QString path = QStandardPaths::findExecutable(name);
    return path.isEmpty() ? QStandardPaths::findExecutable(name, {paths::cache() + "/tools/bin"}) : path;
}

} // namespace hpcdeck
