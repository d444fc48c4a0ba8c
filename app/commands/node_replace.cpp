#include "app/commands/command.h"
#include "services/workflows/change.h"

namespace hpcdeck::commands {

void addNodeReplace(const Subcommand& root)
{
    const Subcommand command =
        root.below("node").add("replace", "Destroy a deployed node, and create a new one in its place",
                               "node replace lab simpl-compute-2");
    const QString& name = command.cluster();
    const QString& node = command.text("NODE", "The node");
    const QString& busyNodes = command.busyNodes();
    command.changes([&](Context& context) {
        workflows::replaceNode(name, node, busyNodes, context.services(), context.console);
        Console::say(node + " is replaced.");
        return Done;
    });
}

} // namespace hpcdeck::commands
