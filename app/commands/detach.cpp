#include "app/commands/command.h"

#include "services/workflows/attach.h"

namespace hpcdeck::commands {

void addDetach(const Subcommand& root)
{
    const Subcommand command =
        root.add("detach", "Forget an attached or adopted cluster; nothing on it changes", "detach uni");
    const QString& name = command.cluster();
    command.asks().runs([&](Context& context) {
        workflows::detach(name, context.services());
        Console::say(name + " is detached.");
        return Done;
    });
}

} // namespace hpcdeck::commands
