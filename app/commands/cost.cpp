#include "app/commands/command.h"
#include "models/tables/cloud_tables.h"
#include "services/deploy/cloud_order.h"

namespace hpcdeck::commands {
namespace {

void sayTotals(const QList<monitor::Cost>& costs)
{
    QList<cloud::Price> prices;
    for (const monitor::Cost& cost : costs) {
        prices << cost.price.value_or(cloud::Price());
    }
    for (const cloud::Price& total : monitor::totalsOf(prices)) {
        Console::say("Those with a price come to " + deploy::priceText(total) + '.');
    }
}

} // namespace

void addCost(const Subcommand& root)
{
    const Subcommand command = root.add(
        "cost", "Estimate what clusters cost and have spent, from list prices before tax", "cost --all");
    const QString& name = command.cluster(false);
    const bool& all = command.flag("--all", "Every cluster");
    command.reports().runs([&](Context& context) {
        QList<monitor::Cost> costs;
        for (const Cluster& cluster : context.clustersNamed(name, all)) {
            costs << monitor::costOf(cluster, context.services(), context.console);
        }
        context.print(tables::costsTable(costs));
        if (all && !context.json && !context.csv) {
            sayTotals(costs);
        }
        return std::any_of(costs.begin(), costs.end(), std::mem_fn(&monitor::Cost::failed)) ? Failed : Done;
    });
}

} // namespace hpcdeck::commands
