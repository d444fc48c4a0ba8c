#include "models/tables/registry.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/records.h"

namespace hpcdeck::tables {
namespace {

QList<Link> partitionLinks(const slurm::Partition& partition)
{
    const QString filter = "partition:" + partition.name;
    return {{.title = "Show its nodes", .view = "nodes", .filter = filter, .column = "Nodes"},
            {.title = "Show its jobs", .view = "jobs", .filter = filter, .column = "CPUs"},
            {.title = "Show its waiting jobs",
             .view = "jobs",
             .filter = filter + " state:pending",
             .column = "Pending"}};
}

SharedTable partitionsTable(const slurm::SharedSnapshot& snapshot)
{
    using Row = slurm::Partition;
    const auto users = [snapshot](const Row& row) {
        QStringList names;
        for (const slurm::Job& job : snapshot->jobs) {
            if (job.partition.split(',').contains(row.name)) {
                names << job.user;
            }
        }
        return names;
    };
    const auto pending = [](const Row& row) {
        return Cell{row.pendingJobs == 0
                        ? QString()
                        : counted(row.pendingJobs, "job") + ", " + counted(row.pendingCpus, "CPU"),
                    row.pendingCpus};
    };
    const auto json = [](const Row& row) {
        return QJsonObject{{"name", row.name},
                           {"state", row.state},
                           {"default", row.isDefault},
                           {"hidden", row.hidden},
                           {"nodes", row.nodes},
                           {"nodes_unavailable", row.nodesOutOfService},
                           {"cpus", row.cpus},
                           {"cpus_allocated", row.cpusAllocated},
                           {"gpus", row.gpus},
                           {"gpus_allocated", row.gpusAllocated},
                           {"pending_jobs", row.pendingJobs},
                           {"pending_cpus", row.pendingCpus},
                           {"max_time", orNull(row.maxTime)},
                           {"max_nodes", orNull(row.maxNodes)},
                           {"node_list", orNull(row.nodeList)}};
    };
    return makeTable<Row>(
        snapshot->partitions,
        {[](const Row& row) { return row.name; },
         {{"Partition",
           [](const Row& row) {
               return Cell{row.name + (row.isDefault ? " (default)" : "") + (row.hidden ? " (hidden)" : "")};
           }},
          {"State",
           [](const Row& row) {
               return Cell::state(row.state.toLower(), row.state == u"UP" ? Tone::Good : Tone::Warning);
           }},
          {"Nodes", [](const Row& row) { return Cell::number(row.nodes); }},
          {"Out of service", [](const Row& row) { return Cell::number(row.nodesOutOfService); }},
          {"CPUs", [](const Row& row) { return Cell::share(row.cpusAllocated, row.cpus); }},
          {"GPUs", [](const Row& row) { return Cell::share(row.gpusAllocated, row.gpus); }},
          {"Pending", pending},
          {"Time limit",
           [](const Row& row) { return Cell{row.maxTime == u"UNLIMITED" ? "none" : row.maxTime}; }},
          {"Nodes per job",
           [](const Row& row) {
               return row.maxNodes ? Cell::number(*row.maxNodes) : Cell{"any", 1e12};
           }}},
         json,
         {{"partition", [](const Row& row) { return QStringList(row.name); }},
          {"state", [](const Row& row) { return QStringList(row.state); }},
          {"node", [](const Row& row) { return slurm::hostsIn(row.nodeList); }},
          {"user", users}},
         {{"state", {"up", "down", "drain", "inactive"}}},
         {{"nodes", {&Row::nodes}},
          {"cpus", {&Row::cpus}},
          {"gpus", {&Row::gpus}},
          {"pending", {&Row::pendingJobs}}},
         partitionLinks});
}

QList<details::DetailSection> partitionDetails(const slurm::Snapshot& snapshot, const QString& name)
{
    const slurm::Partition* partition = snapshot.partition(name);
    if (partition == nullptr) {
        return {};
    }
    return {{"Details", slurm::fieldsOf(partition->record)}};
}

} // namespace

TableSpec partitionsSpec()
{
    return {
        .name = "partitions",
        .noun = "partition",
        .summary = "A cluster's partitions",
        .filterExample = "state:up gpu",
        .whenEmpty = "Slurm has no partitions. They are defined in slurm.conf.",
        .queries = {&slurm::queries::partitions(), &slurm::queries::nodes(), &slurm::queries::jobs(),
                    &slurm::queries::privacy()},
        .fromSnapshot = partitionsTable,
        .details = partitionDetails,
        .actions = &slurm::partitionActions(),
    };
}

} // namespace hpcdeck::tables
