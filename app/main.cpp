#include "app/commands/command_line.h"
#include "services/core/secret.h"

#include <QCoreApplication>

int main(int argc, char** argv)
{
    hpcdeck::forbidCoreDumps();
    // Qt is not shown the arguments: it would take some, such as -qmljsdebugger, for its own.
    int one = 1;
    // Where no locale is set, as under cron, later releases of Qt print four lines to say that they chose
    // UTF-8.
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    const QCoreApplication application(one, argv);
    qInstallMessageHandler(nullptr);
    const int exitCode = hpcdeck::commands::runCommandLine(argc, argv);
    // All is closed by now. Qt would still wait for a long queue's rows to be freed, one by one.
    std::ignore = fflush(nullptr);
    std::quick_exit(exitCode);
}
