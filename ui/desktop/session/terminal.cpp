#include "ui/desktop/session/terminal.h"

#include "services/core/process.h"
#include "services/core/text.h"

#include <QCoreApplication>

namespace hpcdeck {

void openTerminal(Fleet& fleet, const QString& cluster, const QStringList& flags)
{
    const QStringList words = QStringList{QCoreApplication::applicationDirPath() + "/hpcdeck", "ssh", cluster} + flags;
    fleet.start(cluster, "Opening a terminal", [words](Progress&) -> Task::Result {
        // A failed login must stay readable.
        const QStringList held = QStringList{"/bin/sh", "-c", R"("$@" || { printf '\nPress Enter to close.'; read -r _; })", "sh"} + words;
        for (const QString& name : {qEnvironmentVariable("TERMINAL"), QString("x-terminal-emulator"), QString("konsole"),
                                    QString("gnome-terminal"), QString("xterm")}) {
            if (const QString program = name.isEmpty() ? QString() : findProgram(name); !program.isEmpty()) {
                // A terminal that is already running would not have this environment.
                const QString home = qEnvironmentVariable("HPCDECK_HOME");
                const QStringList start{name == "gnome-terminal" ? "--" : "-e", "env", "HPCDECK_HOME=" + home};
                const Detached terminal({program, start + held}, QMap<int, int>());
                return {"The terminal is open, on: " + shellCommand(QStringList("hpcdeck") + words.sliced(1))};
            }
        }
        throw Error("No terminal program was found.", {}, "Set TERMINAL, or run this in one: " + shellCommand(words));
    });
}

} // namespace hpcdeck
