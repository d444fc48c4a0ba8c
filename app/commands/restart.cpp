#include "app/commands/command.h"

#include "services/maintenance/node_shells.h"
#include "services/maintenance/restart.h"

namespace hpcdeck::commands {

void addRestart(const Subcommand& root)
{
    const Subcommand command =
        root.add("restart", "Restart slurmd, munge or slurmctld", "restart lab slurmd 'n[01-04]'");
    const QString& name = command.cluster();
    const QString& service = command.text("SERVICE", "slurmd, munge or slurmctld");
    const QString& nodes =
        command.text("[HOSTLIST]", "The nodes. Without them it is the head, or the controller");
    const bool& isDryRun = command.dryRun();
    const auto body = [&](Context& context) -> int {
        const maintenance::RestartRequest request{context.services().store.cluster(name).name, service,
                                                  nodes.isEmpty() ? QStringList()
                                                                  : maintenance::nodesIn(nodes)};
        if (isDryRun) {
            return context.printDryRun(maintenance::reviewOf(request), {.nodes = request.nodes});
        }
        maintenance::restart(request, context.services(), context.console);
        Console::say(service + " is restarted.");
        return Done;
    };
    command.reports(false).changes(body, &isDryRun);
}

} // namespace hpcdeck::commands
