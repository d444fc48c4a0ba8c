#include "app/commands/command.h"

#include "services/workflows/recover.h"

namespace hpcdeck {

void addRecover(const Subcommand& root)
{
    const Subcommand command = root.add("recover", "Finish an interrupted or failed operation, or start a stopped cluster", "recover lab");
    const QString& name = command.cluster();
    command.changes([&](Context& context) {
        recover(name, context.services(), context.console);
        Console::say(name + (context.services().store.find(name) ? " is ready." : " is destroyed."));
        return Done;
    });
}

} // namespace hpcdeck
