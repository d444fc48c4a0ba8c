#include "app/commands/command.h"

#include "models/tables/record_tables.h"
#include "services/workflows/upgrade.h"

namespace hpcdeck::commands {

void addUpgrade(const Subcommand& root)
{
    const Subcommand command = root.add(
        "upgrade", "Move a cluster to this release's module, and keep its nodes", "upgrade lab --plan-only");
    const QString& name = command.cluster();
    const bool& planOnly = command.flag("--plan-only", "Print the plan, and change nothing");
    const bool& limitJobs = command.flag(
        "--limit-jobs", "Also turn on limits on memory and CPUs, once the running jobs have ended");
    const bool& accounting = command.flag(
        "--accounting", "Also keep ended jobs in slurmdbd on the head, once the running jobs have ended");
    const bool& movesHome = command.flag(
        "--move-home", "Also move /home from the head's disk to a volume, once the running jobs have ended");

    const auto body = [&](Context& context) {
        const QList<Change> plan = workflows::upgrade({name, planOnly, limitJobs, accounting, movesHome},
                                                      context.services(), context.console);
        if (planOnly || context.json) {
            context.print(tables::changesTable(plan));
        }
        if (plan.isEmpty()) {
            Console::say(name + " is up to date.");
        } else if (planOnly) {
            Console::say("Plan: " + tables::sumOf(plan) + '.');
        } else {
            Console::say(name + " is upgraded, and ready.");
        }
        return Done;
    };
    command.reports(false).changes(body, &planOnly);
}

} // namespace hpcdeck::commands
