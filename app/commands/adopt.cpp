#include "app/commands/command.h"

#include "services/workflows/adopt.h"

namespace hpcdeck::commands {

void addAdopt(const Subcommand& root)
{
    const Subcommand command = root.add("adopt", "Take over a folder that plain tofu or a colleague deployed",
                                        "adopt lab ~/git/clusters/lab");
    const QString& name = command.text("NAME", "A name for the cluster");
    const QString& folder = command.text("DIR", "The folder");
    const QString& account =
        command.text("--account", "The cloud account; without one, credentials come from the environment");
    command.asks().runs([&](Context& context) {
        Console::catchSignals();
        workflows::adopt(name, folder, account, context.services(), context.console);
        Console::say(name + " is adopted. Its folder and state are as they were.");
        return Done;
    });
}

} // namespace hpcdeck::commands
