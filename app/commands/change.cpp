#include "app/commands/command.h"

#include "app/commands/input_flags.h"
#include "models/tables/record_tables.h"
#include "services/workflows/change.h"

namespace hpcdeck::commands {

void addChange(const Subcommand& root)
{
    const Subcommand command =
        root.add("change", "Change a cluster's inputs", "change lab --var compute_node_count=4");
    const QString& name = command.cluster();
    const InputFlags inputs(command);
    const QStringList& unset = command.texts("--unset", "Reset this input to its default");
    const QString& busyNodes = command.busyNodes();
    const bool& planOnly = command.flag("--plan-only", "Print the plan, and change nothing");

    const auto body = [&, inputs](Context& context) {
        Services& services = context.services();
        const catalog::Module module =
            deploy::DeploymentFolder(deploy::deployedCluster(name, services).deployment).module();
        const QList<Change> plan = workflows::change(
            {name, inputs.gather(module, context.console), planOnly, unset, inputs.notSecret, busyNodes},
            services, context.console);
        if (planOnly || context.json) {
            context.print(tables::changesTable(plan));
        }
        if (plan.isEmpty()) {
            Console::say("There is nothing to change.");
        } else if (planOnly) {
            Console::say("Plan: " + tables::sumOf(plan) + '.');
        } else {
            Console::say(name + " is changed, and ready.");
        }
        return Done;
    };
    command.reports(false).changes(body, &planOnly);
}

} // namespace hpcdeck::commands
