#pragma once

#include "services/core/progress.h"

#include <QMap>
#include <QProcessEnvironment>

namespace hpcdeck {

// A program to run. Its arguments are visible to every user of the machine, so secrets go in the environment.
struct Command {
    QString program;
    QStringList arguments;
    QString folder;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    // These two are for `run`, which keeps them off the disk. The program finds the second at /dev/fd/3.
    QByteArray input;
    QByteArray privateFile;
};

struct Output {
    int exitCode = 0; // 128 plus the signal's number, where one ended it.
    QByteArray out;
    QByteArray err;

    bool ok() const { return exitCode == 0; }
    // The end of what it wrote about its failure.
    QString complaint() const;
};

// Runs the command to its end, with no terminal. Cancelling or passing the limit ends it and its children.
Output run(const Command& command, const Progress& progress = {},
           std::chrono::seconds limit = std::chrono::minutes(30));

// Runs the command on our own terminal, and returns its exit code.
int runInTerminal(const Command& command);

// A process in a session of its own: no Ctrl-C reaches it, and it outlives us.
class Detached {
public:
    // `files` maps the child's descriptors to ours. It inherits no others, and any of the first three left
    // out is /dev/null.
    Detached(const Command& command, const QMap<int, int>& files);
    // Its output goes to a new private file. It holds the descriptor `keep`, if any, as number 9.
    Detached(const Command& command, const QString& logFile, int keep = -1);
    Detached(const Detached&) = delete;
    Detached& operator=(const Detached&) = delete;
    ~Detached();

    // Empty while it runs.
    std::optional<int> exitCode();
    // Signals it and all that it started.
    void signalAll(int signal);

private:
    int m_pid = -1;
    std::optional<int> m_exitCode;
};

// An event loop that ends with this asks for `restartProgram`.
constexpr int restartExitCode = 75;
// Replaces this process by a new start of its program, with the same arguments.
[[noreturn]] void restartProgram();

// The program's path from PATH, else from the tools that `hpcdeck setup` installed; empty where there is
// none.
QString findProgram(const QString& name);

} // namespace hpcdeck
