#include "app/commands/command.h"

#include "models/tables/cluster_tables.h"

namespace hpcdeck::commands {

void addList(const Subcommand& root)
{
    const Subcommand command = root.add("list", "List the clusters", "list --json");
    const QStringList& filter =
        command.texts("[FILTER]", "Show only the clusters that match, such as a name or state:failed");
    command.reports().runs([&](Context& context) {
        QList<fleet::Summary> clusters = fleet::storedSummaries(context.services().store);
        const QHash<QString, store::Health> healths = context.services().lastSeen.healths();
        for (fleet::Summary& summary : clusters) {
            if (healths.contains(summary.cluster.name) && summary.status != cluster::Status::Stopped) {
                summary.lastHealth = healths[summary.cluster.name];
            }
        }
        context.print(tables::clustersTable(clusters), filter.join(' '));
        return Done;
    });
}

} // namespace hpcdeck::commands
