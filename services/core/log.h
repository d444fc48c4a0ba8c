#pragma once

#include <QLoggingCategory>

// The debug log, which --verbose shows. It says what is asked of whom and how that ended, and never holds
// a secret, a request's or reply's body, an environment, or a remote command that the operator typed.
namespace hpcdeck::logs {

Q_DECLARE_LOGGING_CATEGORY(process)
Q_DECLARE_LOGGING_CATEGORY(ssh)
Q_DECLARE_LOGGING_CATEGORY(vault)
Q_DECLARE_LOGGING_CATEGORY(tofu)
Q_DECLARE_LOGGING_CATEGORY(slurm)
Q_DECLARE_LOGGING_CATEGORY(store)
Q_DECLARE_LOGGING_CATEGORY(deploy)
Q_DECLARE_LOGGING_CATEGORY(monitor)
Q_DECLARE_LOGGING_CATEGORY(tasks)

// Turns the log on, to standard error.
void beVerbose();
bool isVerbose();

// While it lives no message reaches the terminal, where it would land in the middle of the picture. A verbose
// run's go to a private file, whose path is told at the end.
class OffScreen {
public:
    OffScreen();
    OffScreen(const OffScreen&) = delete;
    OffScreen& operator=(const OffScreen&) = delete;
    ~OffScreen();

private:
    QString m_path;
    QtMessageHandler m_before = nullptr;
};

} // namespace hpcdeck::logs
