#include "services/core/error.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/records.h"
#include "services/slurm/values.h"

namespace hpcdeck::slurm::queries {
namespace {

QList<Partition> parsePartitions(const Reply& reply)
{
    QList<Partition> partitions;
    for (const QByteArrayView record : splitRecords(reply.text, "PartitionName")) {
        const Fields fields(record);
        if (fields["State"].empty()) {
            throw Error("Slurm's answer cannot be read.", "The record of a partition is incomplete.",
                        "Run `scontrol show partition` on the cluster to see what it prints.");
        }
        partitions << Partition{.name = QString::fromUtf8(QByteArrayView(fields["PartitionName"])),
                                .state = textOf(fields["State"]),
                                .isDefault = fields["Default"] == "YES",
                                .hidden = fields["Hidden"] == "YES",
                                .nodes = countOf(fields["TotalNodes"]),
                                .cpus = countOf(fields["TotalCPUs"]),
                                .nodeList = textOf(fields["Nodes"]),
                                .maxTime = textOf(fields["MaxTime"]),
                                .defaultTime = textOf(fields["DefaultTime"]),
                                .minNodes = countOf(fields["MinNodes"]),
                                .maxNodes = numberOf<int>(fields["MaxNodes"]),
                                .record = record};
    }
    return partitions;
}

} // namespace

const QueryOf<Partition>& partitions()
{
    static const QueryOf<Partition> query({.name = "partitions",
                                           .program = "scontrol",
                                           .options = {"-a"},
                                           .request = {"show", "partition"},
                                           .restingPace = std::chrono::seconds(10),
                                           .canBeKept = true,
                                           .essential = true},
                                          parsePartitions);
    return query;
}

} // namespace hpcdeck::slurm::queries
