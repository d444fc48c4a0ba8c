#include "services/slurm/snapshot.h"

#include "services/core/error.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"

#include <QHash>

namespace hpcdeck {

QString nameOf(Condition condition)
{
    static const QStringList names{"idle", "mixed", "allocated", "powered down", "reserved", "rebooting", "draining", "drained", "down"};
    return names[static_cast<int>(condition)];
}

bool Node::isRegistered() const
{
    return state != u"UNKNOWN" && state != u"FUTURE" && !has("NOT_RESPONDING") && !has("INVALID_REG") && !version.isEmpty();
}

QStringList Job::nodeNames() const
{
    try {
        return expandHostList(nodeList);
    } catch (const Error&) {
        return {};
    }
}

const Node* Snapshot::node(const QString& name) const
{
    const auto found =
        std::partition_point(nodes.begin(), nodes.end(), [&](const Node& node) { return compareNaturally(node.name, name) < 0; });
    return found != nodes.end() && found->name == name ? &*found : nullptr;
}

const Partition* Snapshot::partition(const QString& name) const
{
    const auto found = std::find_if(partitions.begin(), partitions.end(), [&](const Partition& other) { return other.name == name; });
    return found != partitions.end() ? &*found : nullptr;
}

void Snapshot::tally()
{
    const auto byName = [](const Node& a, const Node& b) { return compareNaturally(a.name, b.name) < 0; };
    if (!std::is_sorted(nodes.cbegin(), nodes.cend(), byName)) {
        std::sort(nodes.begin(), nodes.end(), byName);
    }
    QHash<QString, Partition*> named;
    for (Partition& partition : partitions) {
        named[partition.name] = &partition;
    }

    usage = {QDateTime::currentDateTimeUtc()};
    for (const Node& node : std::as_const(nodes)) {
        usage.cpus += node.cpus;
        usage.cpusAllocated += node.cpusAllocated;
        usage.gpus += node.gpus.value_or(0);
        usage.gpusAllocated += node.gpusAllocated.value_or(0);
        for (const QString& name : node.partitions) {
            if (Partition* partition = named.value(name)) {
                partition->cpusAllocated += node.cpusAllocated;
                partition->gpus += node.gpus.value_or(0);
                partition->gpusAllocated += node.gpusAllocated.value_or(0);
                partition->badNodes += node.isBad() ? 1 : 0;
            }
        }
    }
    for (const Job& job : std::as_const(jobs)) {
        usage.running += job.state == u"RUNNING" ? job.tasks : 0;
        if (!job.isPending()) {
            continue;
        }
        usage.pending += job.tasks;
        for (const QString& name : job.partition.split(',')) {
            if (Partition* partition = named.value(name)) {
                partition->pendingJobs += job.tasks;
                partition->pendingCpus += job.tasks * job.cpus;
            }
        }
    }
}

} // namespace hpcdeck
