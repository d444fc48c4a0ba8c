#include "models/actions/maintenance_tasks.h"
#include "models/actions/slurm_tasks.h"
#include "models/tables/record_tables.h"
#include "models/tables/registry.h"

namespace hpcdeck::tables {

TableSpec activitySpec()
{
    const auto read = [](const Cluster& cluster, Services& services) {
        return journalTable(services.journal.entries(cluster.name), false);
    };
    const auto undo = [](fleet::Fleet& fleet, const QString& cluster, const QStringList& entries) {
        return actions::undo(fleet, cluster, entries.first().toLongLong());
    };
    return {
        .name = "activity",
        .noun = "operation",
        .summary = "What was done to this cluster, and by whom",
        .group = Group::Activity,
        .needs = std::nullopt,
        .filterExample = "state:failed rotate",
        .whenEmpty = "Nothing has been done to this cluster yet.",
        .fromStore = read,
        .tasks = {{"undo", "Restore what this action overwrote", "u", undo}},
    };
}

TableSpec outputsSpec()
{
    return {
        .name = "outputs",
        .noun = "output",
        .summary = "The outputs of the cluster's module",
        .group = Group::Setup,
        .needs = cluster::Ability::Change,
        .filterExample = "head",
        .whenEmpty = "Its modules have no output.",
        .fromStore = [](const Cluster& cluster, Services&) { return outputsTable(cluster.deployment); },
    };
}

TableSpec resourcesSpec()
{
    return {
        .name = "resources",
        .noun = "resource",
        .summary = "The resources of the cluster, as of its last plan",
        .group = Group::Setup,
        .needs = cluster::Ability::Change,
        .filterExample = "storage !random",
        .whenEmpty = "Its modules make no resource.",
        .fromStore = [](const Cluster& cluster, Services&) { return resourcesTable(cluster.deployment); },
    };
}

} // namespace hpcdeck::tables
