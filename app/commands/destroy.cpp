#include "app/commands/command.h"

#include "services/workflows/destroy.h"

namespace hpcdeck::commands {

void addDestroy(const Subcommand& root)
{
    const Subcommand command =
        root.add("destroy", "Destroy a cluster, with its /home and its Vault entries", "destroy lab");
    const QString& name = command.cluster();
    const bool& keepsHome = command.flag(
        "--keep-home",
        "Keep the volume with /home, the users, the queue and the history, for `create --home-from`");
    command.changes([&](Context& context) {
        workflows::destroy(name, keepsHome, context.services(), context.console);
        Console::say(name + (keepsHome ? " is destroyed, and its home is kept." : " is destroyed."));
        return Done;
    });
}

} // namespace hpcdeck::commands
