#include "ui/desktop/session/terminal.h"

#include "models/actions/cluster_actions.h"
#include "services/core/process.h"
#include "services/core/text.h"

namespace hpcdeck::desktop {

void openTerminal(fleet::Fleet& fleet, const QString& cluster, const QStringList& flags)
{
    const QString command = shellCommand(QStringList{"hpcdeck", "ssh", cluster} + flags);
    const auto open = [command,
                       words = actions::shellWords(cluster, flags)](Progress&) -> tasks::Task::Result {
        const QStringList names{qEnvironmentVariable("TERMINAL"), "x-terminal-emulator", "konsole",
                                "gnome-terminal", "xterm"};
        for (const QString& name : names) {
            const QString program = name.isEmpty() ? QString() : findProgram(name);
            if (program.isEmpty()) {
                continue;
            }
            // A terminal that is already running would not have this environment.
            const QString home = qEnvironmentVariable("HPCDECK_HOME");
            const QStringList start{name == "gnome-terminal" ? "--" : "-e", "env", "HPCDECK_HOME=" + home};
            const Detached terminal({program, start + words}, QMap<int, int>());
            return {"The terminal is open, on: " + command};
        }
        throw Error("No terminal program was found.", {}, "Set TERMINAL, or run this in one: " + command);
    };
    fleet.tasks().add({.subject = cluster, .title = "Opening a terminal", .work = open});
}

} // namespace hpcdeck::desktop
