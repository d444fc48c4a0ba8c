#include "models/details/node_details.h"
#include "models/tables/registry.h"
#include "services/core/text.h"

#include <QJsonArray>

#include <mutex>

namespace hpcdeck::tables {
namespace {

// Who runs jobs on each node. Only a filter by user needs it, so it is worked out on first use.
class UsersByNode {
public:
    explicit UsersByNode(slurm::SharedSnapshot snapshot) : m_snapshot(std::move(snapshot)) {}

    QStringList on(const QString& node)
    {
        std::call_once(m_once, [this] {
            for (const slurm::Job& job : m_snapshot->jobs) {
                for (const QString& name : job.nodeNames()) {
                    m_users[name] << job.user;
                }
            }
        });
        return m_users.value(node);
    }

private:
    slurm::SharedSnapshot m_snapshot;
    std::once_flag m_once;
    QHash<QString, QStringList> m_users;
};

Cell nodeStateCell(const slurm::Node& node)
{
    // The condition says what the base state and these flags come to, and how a node was defined is no state.
    static const QStringList implied{"DRAIN", "DYNAMIC_NORM", "DYNAMIC", "CLOUD", "POWERED_DOWN", "RESERVED"};
    QString text = slurm::nameOf(node.condition);
    for (const QString& flag : node.flags) {
        const QString words = flag.toLower().replace('_', ' ');
        if (!implied.contains(flag) && words != slurm::nameOf(node.condition)) {
            text += ", " + words;
        }
    }
    return {text, static_cast<double>(node.condition), details::toneOf(node.condition)};
}

Cell memoryCell(const slurm::Node& node)
{
    Cell cell = Cell::share(node.memoryAllocatedMb, node.memoryMb);
    if (cell.fraction) {
        cell.text =
            megabytes(node.memoryAllocatedMb.value_or(0)) + " / " + megabytes(node.memoryMb.value_or(0));
    }
    return cell;
}

QJsonObject nodeJson(const slurm::Node& node)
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

SharedTable nodesTable(const slurm::SharedSnapshot& snapshot)
{
    const auto users = std::make_shared<UsersByNode>(snapshot);
    return makeTable<slurm::Node>(
        snapshot->nodes,
        {[](const slurm::Node& node) { return node.name; },
         {{"Node", [](const slurm::Node& node) { return Cell{node.name}; }},
          {"State", nodeStateCell},
          {"Partitions", [](const slurm::Node& node) { return Cell{node.partitions.join(',')}; }},
          {"CPUs", [](const slurm::Node& node) { return Cell::share(node.cpusAllocated, node.cpus); }},
          {"Load",
           [](const slurm::Node& node) {
               return Cell{node.load ? QString::number(*node.load, 'f', 1) : QString(),
                           node.load.value_or(-1)};
           }},
          {"Memory", memoryCell},
          {"GPUs", [](const slurm::Node& node) { return Cell::share(node.gpusAllocated, node.gpus); }},
          {"Reason", [](const slurm::Node& node) { return Cell{node.reason}; }}},
         nodeJson,
         {{"node", [](const slurm::Node& node) { return QStringList(node.name); }},
          {"state",
           [](const slurm::Node& node) {
               return node.flags + QStringList{node.state, slurm::nameOf(node.condition)};
           }},
          {"partition", [](const slurm::Node& node) { return node.partitions; }},
          {"feature", [](const slurm::Node& node) { return node.features.split(','); }},
          {"reason", [](const slurm::Node& node) { return QStringList(node.reason); }},
          {"user", [users](const slurm::Node& node) { return users->on(node.name); }}}});
}

} // namespace

TableSpec nodesSpec()
{
    return {
        .name = "nodes",
        .noun = "node",
        .summary = "A cluster's nodes",
        .group = Group::Nodes,
        .filterExample = "state:drain partition:gpu",
        .whenEmpty = "Slurm has no nodes. A deployed cluster gets some through Change.",
        .queries = {&slurm::queries::nodes()},
        .facetQueries = {{"user", &slurm::queries::jobs()}},
        .fromSnapshot = nodesTable,
        .actions = &slurm::nodeActions(),
    };
}

} // namespace hpcdeck::tables
