#include "app/commands/command.h"

#include "ui/terminal/terminal_console.h"

namespace hpcdeck::commands {

void addTui(const Subcommand& root)
{
    const Subcommand command = root.add("tui", "Open the terminal console", "tui lab");
    const QString& name = command.cluster(false);
    const QString& notice = command.text("--notice", "Show this on the first-start page");
    command.runs([&](Context& context) {
        Services& services = context.services();
        return terminal::runTerminalConsole(
            services, name.isEmpty() ? name : services.store.cluster(name).name, notice);
    });
}

} // namespace hpcdeck::commands
