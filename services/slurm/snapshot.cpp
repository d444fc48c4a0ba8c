#include "services/slurm/snapshot.h"

#include "services/core/error.h"
#include "services/core/text.h"
#include "services/slurm/cloud_refusal.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/values.h"

#include <QHash>

namespace hpcdeck::slurm {
namespace {

// Of the first cause, as a partition's nodes are mostly of one type.
QString sentenceAboutRefused(const QList<const Node*>& nodes)
{
    std::optional<CloudRefusal> first;
    QStringList names;
    for (const Node* node : nodes) {
        const std::optional<CloudRefusal> refusal = cloudRefusalIn(node->reason);
        first = first ? first : refusal;
        if (refusal && first && refusal->cause == first->cause) {
            names << node->name;
        }
    }
    return first ? first->sentenceAbout(briefHostList(names)) : QString();
}

QString sentenceAboutHeld(const QList<const Node*>& nodes)
{
    QStringList holds;
    for (const Node* node : nodes) {
        holds << powerHoldIn(node->reason);
    }
    holds.removeAll(QString());
    holds.removeDuplicates();
    return holds.isEmpty() ? QString()
                           : "Nodes of its partition are kept off: " + holds.mid(0, 3).join("; ") + '.';
}

void addUpNodes(const QList<Node>& nodes, const QHash<QString, Partition*>& named, Usage& usage)
{
    struct Members {
        int nodes = 0;
        qint64 cpus = 0;
        std::string_view lastStart;
        QList<const Node*> down;
        QList<const Node*> out;
    };
    QHash<Partition*, Members> seen;
    for (const Node& node : nodes) {
        usage.cpus += node.cpus;
        usage.cpusAllocated += node.cpusAllocated;
        usage.gpus += node.gpus.value_or(0);
        usage.gpusAllocated += node.gpusAllocated.value_or(0);
        for (const QString& name : node.partitions) {
            if (Partition* partition = named.value(name)) {
                partition->cpusAllocated += node.cpusAllocated;
                partition->gpus += node.gpus.value_or(0);
                partition->gpusAllocated += node.gpusAllocated.value_or(0);
                partition->nodesOutOfService += node.isInService() ? 0 : 1;
                Members& members = seen[partition];
                ++members.nodes;
                members.cpus += node.cpus;
                members.lastStart = std::max(members.lastStart, viewOf(node.slurmdStarted));
                if (node.condition == Condition::Down) {
                    members.down << &node;
                }
                if (node.isBad()) {
                    members.out << &node;
                }
            }
        }
    }
    for (auto it = seen.cbegin(); it != seen.cend(); ++it) {
        // Slurm's own total has the cores that are kept from jobs, but also the nodes that it does not show.
        if (it->nodes == it.key()->nodes) {
            it.key()->cpus = static_cast<int>(std::min<qint64>(it->cpus, INT_MAX));
        }
        it.key()->lastJoined = slurmTime(it->lastStart);
        const QString held = sentenceAboutHeld(it->out);
        it.key()->cloudRefusal = held.isEmpty() ? sentenceAboutRefused(it->down) : held;
    }
}

void addUpJobs(const QList<Job>& jobs, const QHash<QString, Partition*>& named, Usage& usage)
{
    for (const Job& job : jobs) {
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

} // namespace

QString nameOf(Condition condition)
{
    static const QStringList names{"idle",        "mixed",    "allocated",   "powered down",
                                   "powering up", "reserved", "maintenance", "rebooting",
                                   "draining",    "drained",  "down"};
    return names[static_cast<int>(condition)];
}

bool Node::isRegistered() const
{
    return state != u"UNKNOWN" && state != u"FUTURE" && !has("NOT_RESPONDING") && !has("INVALID_REG") &&
           !version.isEmpty();
}

QString Node::group() const
{
    constexpr QStringView prefix = u"group_";
    for (const QStringView feature : QStringView(features).tokenize(u',')) {
        if (feature.startsWith(prefix)) {
            return feature.sliced(prefix.size()).toString();
        }
    }
    return {};
}

QStringList Job::nodeNames() const
{
    return hostsIn(nodeList);
}

const Node* Snapshot::node(const QString& name) const
{
    const auto found = std::partition_point(
        nodes.begin(), nodes.end(), [&](const Node& node) { return compareNaturally(node.name, name) < 0; });
    return found != nodes.end() && found->name == name ? &*found : nullptr;
}

const Partition* Snapshot::partition(const QString& name) const
{
    const auto found = std::find_if(partitions.begin(), partitions.end(),
                                    [&](const Partition& other) { return other.name == name; });
    return found != partitions.end() ? &*found : nullptr;
}

QStringList Snapshot::partitionNames() const
{
    QStringList names;
    for (const Partition& partition : partitions) {
        names << partition.name;
    }
    return names;
}

std::optional<Error> Snapshot::failureOf(const Query& query) const
{
    const QueryResult result = results.value(&query);
    if (!result.denial.isEmpty()) {
        return Error("This account may not see the " + query.name + '.', result.denial,
                     "Attach the cluster as an operator.");
    }
    return result.failure;
}

bool Snapshot::isPartial(const Query& query) const
{
    return results.contains(&query) && rows(queries::privacy()).contains(query.name);
}

void Snapshot::tally()
{
    nodes = rows(queries::nodes());
    partitions = rows(queries::partitions());
    jobs = rows(queries::jobs());
    reservations = rows(queries::reservations());

    QHash<QString, Partition*> named;
    for (Partition& partition : partitions) {
        named[partition.name] = &partition;
    }

    usage = {QDateTime::currentDateTimeUtc()};
    addUpNodes(nodes, named, usage);
    addUpJobs(jobs, named, usage);
}

} // namespace hpcdeck::slurm
