#include "ui/desktop/session/terminal.h"

#include "models/live/briefing.h"
#include "services/core/process.h"
#include "services/core/text.h"

namespace hpcdeck {

void openTerminal(Fleet& fleet, const QString& cluster, const QStringList& flags)
{
    const QString command = shellCommand(QStringList{"hpcdeck", "ssh", cluster} + flags);
    fleet.start(cluster, "Opening a terminal", [command, held = shellWords(cluster, flags)](Progress&) -> Task::Result {
        for (const QString& name : {qEnvironmentVariable("TERMINAL"), QString("x-terminal-emulator"), QString("konsole"),
                                    QString("gnome-terminal"), QString("xterm")}) {
            if (const QString program = name.isEmpty() ? QString() : findProgram(name); !program.isEmpty()) {
                // A terminal that is already running would not have this environment.
                const QString home = qEnvironmentVariable("HPCDECK_HOME");
                const QStringList start{name == "gnome-terminal" ? "--" : "-e", "env", "HPCDECK_HOME=" + home};
                const Detached terminal({program, start + held}, QMap<int, int>());
                return {"The terminal is open, on: " + command};
            }
        }
        throw Error("No terminal program was found.", {}, "Set TERMINAL, or run this in one: " + command);
    });
}

} // namespace hpcdeck
