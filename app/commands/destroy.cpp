#include "app/commands/command.h"

#include "services/workflows/destroy.h"

namespace hpcdeck::commands {

void addDestroy(const Subcommand& root)
{
    const Subcommand command =
        root.add("destroy", "Destroy a cluster, with its /home and its Vault entries", "destroy lab");
    const QString& name = command.cluster();
    command.changes([&](Context& context) {
        workflows::destroy(name, context.services(), context.console);
        Console::say(name + " is destroyed.");
        return Done;
    });
}

} // namespace hpcdeck::commands
