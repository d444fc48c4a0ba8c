#include "models/tables/slurm_tables.h"

#include "services/core/text.h"
#include "services/slurm/waiting.h"

#include <QJsonArray>

#include <mutex>

namespace hpcdeck {
namespace {

// Who runs jobs on each node. Only a filter by user needs it, so it is worked out on first use.
class UsersByNode {
public:
    explicit UsersByNode(SharedSnapshot snapshot) : m_snapshot(std::move(snapshot)) {}

    QStringList on(const QString& node)
    {
        std::call_once(m_once, [this] {
            for (const Job& job : m_snapshot->jobs) {
                for (const QString& name : job.nodeNames()) {
                    m_users[name] << job.user;
                }
            }
        });
        return m_users.value(node);
    }

private:
    SharedSnapshot m_snapshot;
    std::once_flag m_once;
    QHash<QString, QStringList> m_users;
};

Cell nodeStateCell(const Node& node)
{
    // The condition says what the base state and these flags come to, and how a node was defined is no state.
    static const QStringList implied{"DRAIN", "DYNAMIC_NORM", "DYNAMIC", "CLOUD", "POWERED_DOWN", "RESERVED"};
    QString text = nameOf(node.condition);
    for (const QString& flag : node.flags) {
        if (!implied.contains(flag)) {
            text += ", " + flag.toLower().replace('_', ' ');
        }
    }
    return {text, static_cast<double>(node.condition), toneOf(node.condition)};
}

Cell memoryCell(const Node& node)
{
    Cell cell = Cell::share(node.memoryAllocatedMb, node.memoryMb);
    if (cell.fraction) {
        cell.text = megabytes(node.memoryAllocatedMb.value_or(0)) + " / " + megabytes(node.memoryMb.value_or(0));
    }
    return cell;
}

QJsonObject nodeJson(const Node& node)
{
    using Key = QLatin1String;
    // In the order in which QJsonObject keeps them, which makes each insertion an append.
    QJsonObject json;
    json.insert(Key("comment"), orNull(node.comment));
    json.insert(Key("cpus"), node.cpus);
    json.insert(Key("cpus_allocated"), node.cpusAllocated);
    json.insert(Key("flags"), QJsonArray::fromStringList(node.flags));
    json.insert(Key("gpus"), orNull(node.gpus));
    json.insert(Key("gpus_allocated"), orNull(node.gpusAllocated));
    json.insert(Key("load"), orNull(node.load));
    json.insert(Key("memory_allocated_mb"), orNull(node.memoryAllocatedMb));
    json.insert(Key("memory_mb"), orNull(node.memoryMb));
    json.insert(Key("name"), node.name);
    json.insert(Key("partitions"), QJsonArray::fromStringList(node.partitions));
    json.insert(Key("reason"), orNull(node.reason));
    json.insert(Key("reason_at"), node.reasonAt.isValid() ? orNull(node.reasonAt) : QJsonValue());
    json.insert(Key("reason_by"), orNull(node.reasonBy));
    json.insert(Key("state"), node.state);
    return json;
}

Tone jobTone(const Job& job, const Snapshot& snapshot)
{
    if (job.isPending()) {
        return whyWaiting(job, snapshot).isHopeless ? Tone::Bad : Tone::Muted;
    }
    return job.state == u"RUNNING" ? Tone::Busy : Tone::Warning;
}

QStringList namesIn(const QString& hostList)
{
    return Job{.nodeList = hostList}.nodeNames();
}

} // namespace

Tone toneOf(Condition condition)
{
    switch (condition) {
    case Condition::Idle: return Tone::Good;
    case Condition::Mixed:
    case Condition::Allocated: return Tone::Busy;
    case Condition::Draining:
    case Condition::Drained: return Tone::Warning;
    case Condition::Down: return Tone::Bad;
    default: return Tone::Muted;
    }
}

SharedTable nodesTable(const SharedSnapshot& snapshot)
{
    const auto users = std::make_shared<UsersByNode>(snapshot);
    return makeTable<Node>(snapshot->nodes,
                           {[](const Node& node) { return node.name; },
                            {{"Node", [](const Node& node) { return Cell{node.name}; }},
                             {"State", nodeStateCell},
                             {"Partitions", [](const Node& node) { return Cell{node.partitions.join(',')}; }},
                             {"CPUs", [](const Node& node) { return Cell::share(node.cpusAllocated, node.cpus); }},
                             {"Load",
                              [](const Node& node) {
                                  return Cell{node.load ? QString::number(*node.load, 'f', 1) : QString(), node.load.value_or(-1)};
                              }},
                             {"Memory", memoryCell},
                             {"GPUs", [](const Node& node) { return Cell::share(node.gpusAllocated, node.gpus); }},
                             {"Reason", [](const Node& node) { return Cell{node.reason}; }}},
                            nodeJson,
                            {{"node", [](const Node& node) { return QStringList(node.name); }},
                             {"state",
                              [](const Node& node) {
                                  return node.flags + QStringList{node.state, nameOf(node.condition)};
                              }},
                             {"partition", [](const Node& node) { return node.partitions; }},
                             {"feature", [](const Node& node) { return node.features.split(','); }},
                             {"reason", [](const Node& node) { return QStringList(node.reason); }},
                             {"user", [users](const Node& node) { return users->on(node.name); }}}});
}

SharedTable partitionsTable(const SharedSnapshot& snapshot)
{
    using Row = Partition;
    const auto users = [snapshot](const Row& row) {
        QStringList names;
        for (const Job& job : snapshot->jobs) {
            names << (job.partition.split(',').contains(row.name) ? job.user : QString());
        }
        return names;
    };
    const auto pending = [](const Row& row) {
        return Cell{row.pendingJobs == 0 ? QString() : counted(row.pendingJobs, "job") + ", " + counted(row.pendingCpus, "CPU"),
                    row.pendingCpus};
    };
    const auto json = [](const Row& row) {
        return QJsonObject{{"name", row.name},
                           {"state", row.state},
                           {"default", row.isDefault},
                           {"hidden", row.hidden},
                           {"nodes", row.nodes},
                           {"nodes_unavailable", row.badNodes},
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
           [](const Row& row) { return Cell{row.name + (row.isDefault ? " (default)" : "") + (row.hidden ? " (hidden)" : "")}; }},
          {"State", [](const Row& row) { return Cell::state(row.state.toLower(), row.state == u"UP" ? Tone::Good : Tone::Warning); }},
          {"Nodes", [](const Row& row) { return Cell::number(row.nodes); }},
          {"Out of service", [](const Row& row) { return Cell::number(row.badNodes); }},
          {"CPUs", [](const Row& row) { return Cell::share(row.cpusAllocated, row.cpus); }},
          {"GPUs", [](const Row& row) { return Cell::share(row.gpusAllocated, row.gpus); }},
          {"Pending", pending},
          {"Time limit", [](const Row& row) { return Cell{row.maxTime == u"UNLIMITED" ? "none" : row.maxTime}; }},
          {"Nodes per job",
           [](const Row& row) {
               return row.maxNodes ? Cell::number(*row.maxNodes) : Cell{"any", 1e12};
           }}},
         json,
         {{"partition", [](const Row& row) { return QStringList(row.name); }},
          {"state", [](const Row& row) { return QStringList(row.state); }},
          {"node", [](const Row& row) { return namesIn(row.nodeList); }},
          {"user", users}}});
}

SharedTable jobsTable(const SharedSnapshot& snapshot)
{
    const auto json = [snapshot](const Job& job) {
        return QJsonObject{{"id", job.id},
                           {"name", job.name},
                           {"user", job.user},
                           {"account", orNull(job.account)},
                           {"state", job.state},
                           {"partition", job.partition},
                           {"reason", orNull(job.reason)},
                           {"explanation", orNull(whyWaiting(job, *snapshot).text)},
                           {"tasks", job.tasks},
                           {"nodes", job.nodes},
                           {"cpus", job.cpus},
                           {"node_list", orNull(job.nodeList)},
                           {"submitted", orNull(job.submitted)},
                           {"start", orNull(job.start)},
                           {"time_limit", orNull(job.timeLimit)}};
    };
    const auto state = [snapshot](const Job& job) {
        return Cell::state(job.state.toLower() + (job.tasks > 1 ? ", " + counted(job.tasks, "task") : QString()), jobTone(job, *snapshot));
    };
    return makeTable<Job>(
        snapshot->jobs, {[](const Job& job) { return job.id; },
                         {{"Job", [](const Job& job) { return Cell{job.id}; }},
                          {"Name", [](const Job& job) { return Cell{job.name}; }},
                          {"User", [](const Job& job) { return Cell{job.user}; }},
                          {"State", state},
                          {"Partition", [](const Job& job) { return Cell{job.partition}; }},
                          {"Nodes", [](const Job& job) { return Cell::number(job.nodes); }},
                          {"CPUs", [](const Job& job) { return Cell::number(job.cpus); }},
                          {"Time",
                           [](const Job& job) {
                               return job.isPending() ? Cell{{}, -1e12} : Cell{job.elapsed, -job.start.toSecsSinceEpoch()};
                           }},
                          {"Where, or why it waits",
                           [snapshot](const Job& job) { return Cell{job.isPending() ? whyWaiting(job, *snapshot).text : job.nodeList}; }}},
                         json,
                         {{"node", [](const Job& job) { return job.nodeNames(); }},
                          {"state", [](const Job& job) { return QStringList(job.state); }},
                          {"partition", [](const Job& job) { return job.partition.split(','); }},
                          {"account", [](const Job& job) { return QStringList(job.account); }},
                          {"reason", [](const Job& job) { return QStringList(job.reason); }},
                          {"user", [](const Job& job) { return QStringList(job.user); }}}});
}

SharedTable reservationsTable(const SharedSnapshot& snapshot)
{
    using Row = Reservation;
    const auto json = [](const Row& row) {
        return QJsonObject{{"name", row.name},           {"state", orNull(row.state)},
                           {"start", orNull(row.start)}, {"end", orNull(row.end)},
                           {"nodes", row.nodes},         {"node_list", orNull(row.nodeList)},
                           {"users", orNull(row.users)}, {"accounts", orNull(row.accounts)},
                           {"flags", orNull(row.flags)}};
    };
    return makeTable<Row>(
        snapshot->reservations,
        {[](const Row& row) { return row.name; },
         {{"Reservation", [](const Row& row) { return Cell{row.name}; }},
          {"State", [](const Row& row) { return Cell::state(row.state.toLower(), row.state == u"ACTIVE" ? Tone::Busy : Tone::Muted); }},
          {"Start", [](const Row& row) { return Cell::time(row.start); }},
          {"End", [](const Row& row) { return Cell::time(row.end); }},
          {"For", [](const Row& row) { return Cell{(row.users + ' ' + row.accounts).trimmed()}; }},
          {"Flags", [](const Row& row) { return Cell{row.flags}; }},
          {"Nodes", [](const Row& row) { return Cell{row.nodeList}; }}},
         json,
         {{"node", [](const Row& row) { return namesIn(row.nodeList); }},
          {"state", [](const Row& row) { return QStringList(row.state); }},
          {"user", [](const Row& row) { return row.users.split(','); }}}});
}

} // namespace hpcdeck
