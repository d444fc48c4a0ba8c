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
            const auto seen = healths.find(summary.cluster.name);
            summary.takeLastHealth(seen == healths.end() ? std::nullopt : std::optional(*seen));
        }
        context.print(tables::clustersTable(clusters), filter.join(' '));
        return Done;
    });
}

} // namespace hpcdeck::commands
