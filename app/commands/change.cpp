#include "app/commands/command.h"

#include "app/commands/input_flags.h"
#include "models/tables/record_tables.h"
#include "services/workflows/change.h"

namespace hpcdeck {

void addChange(const Subcommand& root)
{
    const Subcommand command = root.add("change", "Change a cluster's inputs", "change lab --var compute_node_count=4");
    const QString& name = command.cluster();
    const InputFlags inputs(command);
    const QStringList& unset = command.texts("--unset", "An input that goes back to its default");
    const bool& planOnly = command.flag("--plan-only", "Print the plan, and change nothing");

    const auto body = [&, inputs](Context& context) {
        Services& with = context.services();
        const Module module = DeploymentFolder(deployedCluster(name, with).deployment).module();
        const QList<Change> plan = change({name, inputs.gather(module), planOnly, unset, inputs.notSecret}, with, context.console);
        if (planOnly || context.json) {
            context.print(changesTable(plan));
        }
        Console::say(plan.isEmpty() ? "There is nothing to change."
                     : planOnly     ? "Plan: " + sumOf(plan) + '.'
                                    : name + " is changed, and ready.");
        return Done;
    };
    command.reports(false).changes(body, &planOnly);
}

} // namespace hpcdeck
