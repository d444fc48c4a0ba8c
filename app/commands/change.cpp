#include "app/commands/command.h"

#include "models/tables/record_tables.h"
#include "services/catalog/values.h"
#include "services/workflows/change.h"

namespace hpcdeck {

void addChange(const Subcommand& root)
{
    const Subcommand command = root.add("change", "Change a cluster's inputs", "change lab --var compute_node_count=4");
    const QString& name = command.cluster();
    const QStringList& values = command.texts("--var", "An input, as NAME=VALUE");
    const QStringList& files = command.texts("--var-file", "A .tfvars or .tfvars.json file of inputs");
    const bool& planOnly = command.flag("--plan-only", "Print the plan, and change nothing");

    const auto body = [&](Context& context) {
        Services& with = context.services();
        const Module module = DeploymentFolder(deployedCluster(name, with).deployment).module();
        const QList<Change> plan = change({name, gatherValues(module, files, values), planOnly}, with, context.console);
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
