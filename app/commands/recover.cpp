#include "app/commands/command.h"

#include "services/workflows/recover.h"

namespace hpcdeck::commands {

void addRecover(const Subcommand& root)
{
    const Subcommand command = root.add(
        "recover", "Finish an interrupted or failed operation, or start a stopped cluster", "recover lab");
    const QString& name = command.cluster();
    const QString& busyNodes = command.busyNodes();
    command.changes([&](Context& context) {
        workflows::recover(name, busyNodes, context.services(), context.console);
        const std::optional<Cluster> left = context.services().store.find(name);
        if (!left) {
            Console::say(name + " is destroyed.");
        } else {
            Console::say(name + (left->deployment.stopped ? " is stopped." : " is ready."));
        }
        return Done;
    });
}

} // namespace hpcdeck::commands
