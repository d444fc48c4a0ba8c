#include "app/commands/command.h"

#include "models/tables/record_tables.h"

namespace hpcdeck {

void addList(const Subcommand& root)
{
    const Subcommand command = root.add("list", "List the clusters", "list --json");
    const QStringList& filter = command.texts("[FILTER]", "Words, or state:failed");
    command.reports().runs([&](Context& context) {
        context.print(clustersTable(storedSummaries(context.services().store)), filter.join(' '));
        return Done;
    });
}

} // namespace hpcdeck
