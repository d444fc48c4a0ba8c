#include "app/commands/command.h"
#include "models/tables/cloud_tables.h"
#include "services/workflows/homes.h"

namespace hpcdeck::commands {

void addHome(const Subcommand& root)
{
    const Subcommand home =
        root.add("home", "List and delete the homes that `destroy --keep-home` has kept", "home list");
    home.add("list", "List the kept homes, with what they cost", "home list --json")
        .reports()
        .runs([](Context& context) {
            bool isComplete = true;
            const QList<deploy::KeptHome> homes =
                deploy::keptHomes(context.services(), context.console, &isComplete);
            if (homes.isEmpty() && isComplete && !context.json && !context.csv) {
                Console::say("No home is kept.");
            } else {
                context.print(tables::homesTable(homes));
            }
            return isComplete ? Done : Failed;
        });

    const Subcommand remove = home.add("delete", "Permanently delete a kept home", "home delete lab");
    const QString& name =
        remove.text("OLD_NAME", "The name of the cluster that it belonged to, or the home's id");
    remove.changes([&](Context& context) {
        Services& services = context.services();
        workflows::deleteHome(deploy::keptHomeCalled(name, services, context.console), services,
                              context.console);
        Console::say("The home of " + name + " is deleted.");
        return Done;
    });
}

} // namespace hpcdeck::commands
