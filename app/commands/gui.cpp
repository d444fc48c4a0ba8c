#include "app/commands/command.h"

#include "services/core/log.h"

#include <QCoreApplication>
#include <QFile>

#include <unistd.h>

namespace hpcdeck::commands {

QString windowProgram()
{
    QString program = QCoreApplication::applicationDirPath() + "/hpcdeck-gui";
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")) {
        throw Error("There is no display.", "Neither DISPLAY nor WAYLAND_DISPLAY is set.",
                    "Run this in a desktop session.");
    }
    if (!QFile::exists(program)) {
        throw Error("The window is not installed.", program + " does not exist.",
                    "Build or install hpcdeck-gui.");
    }
    return program;
}

int openWindow()
{
    const QByteArray program = QFile::encodeName(windowProgram());
    execl(program.constData(), program.constData(), logs::isVerbose() ? "--verbose" : nullptr, nullptr);
    throw Error("The window cannot be started.", qt_error_string(), "Run " + program + " to see why.");
}

void addGui(const Subcommand& root)
{
    root.add("gui", "Open the window", "gui").runs([](Context&) { return openWindow(); });
}

} // namespace hpcdeck::commands
