#include "app/commands/command_line.h"
#include "services/core/secret.h"

#include <QCoreApplication>

int main(int argc, char** argv)
{
    hpcdeck::forbidCoreDumps();
    // Qt is not shown the arguments: it would take some, such as -qmljsdebugger, for its own.
    int one = 1;
    const QCoreApplication application(one, argv);
    return hpcdeck::commands::runCommandLine(argc, argv);
}
