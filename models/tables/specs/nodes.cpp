#include "models/actions/maintenance_tasks.h"
#include "models/details/node_details.h"
#include "models/tables/registry.h"
#include "services/core/text.h"
#include <QRegularExpression>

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
        const bool isExpected = flag == u"NOT_RESPONDING" && node.isAsleep();
        if (!implied.contains(flag) && !isExpected && words != slurm::nameOf(node.condition)) {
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
    // The unit is said once, which leaves more room for the reason.
    if (cell.fraction && node.memoryMb >= 16 << 10) {
        const auto inGb = [](std::optional<qint64> size) {
            return QString::number(static_cast<double>(size.value_or(0)) / 1024, 'f', 1)
                .remove(QRegularExpression(R"(\.0$)"));
        };
        cell.forPeople = inGb(node.memoryAllocatedMb) + " / " + inGb(node.memoryMb) + " GiB";
    }
    return cell;
}

QLatin1String powerOf(const slurm::Node& node)
{
    if (node.has("POWERING_UP")) {
        return QLatin1String("starting");
    }
    if (node.has("POWERING_DOWN")) {
        return QLatin1String("stopping");
    }
    return QLatin1String(node.has("POWERED_DOWN") || node.state == u"FUTURE" ? "off" : "on");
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
    json.insert(Key("group"), orNull(node.group()));
    json.insert(Key("load"), orNull(node.load));
    json.insert(Key("memory_allocated_mb"), orNull(node.memoryAllocatedMb));
    json.insert(Key("memory_mb"), orNull(node.memoryMb));
    json.insert(Key("name"), node.name);
    json.insert(Key("partitions"), QJsonArray::fromStringList(node.partitions));
    json.insert(Key("power"), powerOf(node));
    json.insert(Key("reason"), orNull(node.reason));
    json.insert(Key("reason_at"), node.reasonAt.isValid() ? orNull(node.reasonAt) : QJsonValue());
    json.insert(Key("reason_by"), orNull(node.reasonBy));
    json.insert(Key("state"), node.state);
    return json;
}

using NodeTable = RowTable<slurm::Node>;

QList<NodeTable::Column> nodeColumns()
{
    using slurm::Node;
    const auto load = [](const Node& node) {
        return node.load ? Cell{QString::number(*node.load, 'f', 1), node.load} : Cell::none();
    };
    return {
        {"Node", [](const Node& node) { return Cell{node.name}; }},
        {"State", nodeStateCell},
        {"Partitions", [](const Node& node) { return Cell{node.partitions.join(',')}; }},
        {"CPUs", [](const Node& node) { return Cell::share(node.cpusAllocated, node.cpus); }},
        {"Load", load},
        {"Memory", memoryCell},
        {"GPUs", [](const Node& node) { return Cell::share(node.gpusAllocated, node.gpus); }},
        {"Group", [](const Node& node) { return Cell{node.group()}; }, Appears::OnRequest},
        {"Features", [](const Node& node) { return Cell{node.features}; }, Appears::OnRequest},
        {"Version", [](const Node& node) { return Cell{node.version}; }, Appears::OnRequest},
        {"Comment", [](const Node& node) { return Cell{node.comment}; }, Appears::OnRequest},
        {"Since", [](const Node& node) { return Cell::time(node.reasonAt); }, Appears::OnRequest},
        {"Reason", [](const Node& node) { return Cell{node.reason}; }},
    };
}

QMap<QString, NodeTable::Amount> nodeAmounts()
{
    using slurm::Node;
    const auto freeGpus = [](const Node& node) {
        return node.gpus.value_or(0) - node.gpusAllocated.value_or(0);
    };
    const auto freeMemory = [](const Node& node) {
        return node.memoryMb.value_or(0) - node.memoryAllocatedMb.value_or(0);
    };
    return {
        {"cpus", {&Node::cpus}},
        {"gpus", {[](const Node& node) { return node.gpus.value_or(0); }}},
        {"mem", {&Node::memoryMb, Unit::Megabytes}},
        {"load", {&Node::load}},
        {"freecpus", {[](const Node& node) { return node.cpus - node.cpusAllocated; }}},
        {"freegpus", {freeGpus}},
        {"freemem", {freeMemory, Unit::Megabytes}},
    };
}

// The conditions, and Slurm's base states and flags.
QStringList nodeStates()
{
    QStringList states =
        QString(
            "unknown error future blocked cloud completing drain dynamic_future dynamic_norm external fail "
            "invalid_reg not_responding perfctrs planned power_down power_up powered_down powering_down "
            "powering_up reboot_issued reboot_requested resume")
            .split(' ');
    for (int condition = 0; condition <= static_cast<int>(slurm::Condition::Down); ++condition) {
        states << slurm::nameOf(static_cast<slurm::Condition>(condition));
    }
    return states;
}

QList<Link> nodeLinks(const slurm::Node& node)
{
    QList<Link> links{
        {.title = "Show its jobs", .view = "jobs", .filter = "node:" + node.name, .column = "CPUs"}};
    if (!node.partitions.isEmpty()) {
        const QString filter = "partition:" + node.partitions.join(',');
        links << Link{
            .title = "Show its partitions", .view = "partitions", .filter = filter, .column = "Partitions"};
    }
    return links;
}

SharedTable nodesTable(const slurm::SharedSnapshot& snapshot)
{
    using slurm::Node;
    static const QStringList knownStates = nodeStates();
    const auto users = std::make_shared<UsersByNode>(snapshot);
    const auto states = [](const Node& node) {
        return node.flags + QStringList{node.state, slurm::nameOf(node.condition)};
    };
    return makeTable<Node>(
        snapshot->nodes,
        {
            .key = &Node::name,
            .columns = nodeColumns(),
            .json = nodeJson,
            .facets = {{"node", [](const Node& node) { return QStringList(node.name); }},
                       {"state", states},
                       {"partition", &Node::partitions},
                       {"group", [](const Node& node) { return QStringList(node.group()); }},
                       {"feature", [](const Node& node) { return node.features.split(','); }},
                       {"reason", [](const Node& node) { return QStringList(node.reason); }},
                       {"user", [users](const Node& node) { return users->on(node.name); }}},
            .knownValues = {{"state", knownStates}, {"partition", snapshot->partitionNames()}},
            .amounts = nodeAmounts(),
            .links = nodeLinks,
        });
}

} // namespace

TableSpec nodesSpec()
{
    using enum RowTask::Rows;
    const auto restartDaemon = [](fleet::Fleet& fleet, const QString& cluster, const QStringList& nodes) {
        return actions::restart(fleet, cluster, {}, nodes);
    };
    return {
        .name = "nodes",
        .noun = "node",
        .summary = "A cluster's nodes",
        .group = Group::Nodes,
        .filterExample = "state:drain partition:gpu",
        .whenEmpty = "Slurm has no nodes. To add some to a deployed cluster, choose Change.",
        .readyFilters = {{"Nodes that are drained or down", "state:drain,down"},
                         {"Nodes with a free GPU", "freegpus>0 !state:drain,down"}},
        .spansClusters = true,
        .queries = {&slurm::queries::nodes()},
        .facetQueries = {{"user", &slurm::queries::jobs()}},
        .fromSnapshot = nodesTable,
        .actions = &slurm::nodeActions(),
        .tasks = {{"roll", "Drain, update, reboot, check and resume them, a batch at a time", "R",
                   actions::roll, Several, true},
                  {"run a command", "Run a command on them, and group identical output", "!",
                   actions::runOnNodes, Several, true},
                  {"copy files", "Copy a file or a folder to or from them", "C", actions::copyFiles, Several,
                   true},
                  {"restart a daemon", "Restart slurmd or munge there", "T", restartDaemon, Several, true}},
    };
}

} // namespace hpcdeck::tables
