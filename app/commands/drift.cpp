#include "app/commands/command.h"

#include "services/workflows/recover.h"

namespace hpcdeck::commands {

void addDrift(const Subcommand& root)
{
    const Subcommand command = root.add(
        "drift", "Report how a cluster's real resources differ from its configuration", "drift lab --json");
    const QString& name = command.cluster();
    command.reports().runs([&](Context& context) {
        Console::catchSignals();
        return context.print(workflows::drift(name, context.services(), context.console),
                             name + " matches its plan.");
    });
}

} // namespace hpcdeck::commands
