#include "app/commands/command.h"

#include "services/workflows/plain_tofu.h"

namespace hpcdeck::commands {

void addTofu(const Subcommand& root)
{
    const Subcommand command =
        root.add("tofu", "Run plain tofu in a cluster's folder", "tofu lab -- state list");
    const QString& name = command.cluster();
    const QStringList& arguments = command.rest("tofu's arguments");
    command.asks().runs([&](Context& context) {
        // Ctrl-C reaches tofu from the terminal, and we wait for it to save its state.
        Console::catchSignals();
        const bool maySeeSecrets = context.console.consents.contains("show-secrets");
        return workflows::runTofu(name, arguments, maySeeSecrets, context.services(), context.console);
    });
}

} // namespace hpcdeck::commands
