#include "services/store/last_seen.h"

#include "services/core/record.h"
#include "services/core/text.h"

#include "services/slurm/queries/essential.h"

#include <QDataStream>

namespace hpcdeck::store {
namespace {

// Nodes that were written in another layout are not shown. It is only a head start on the first refresh.
constexpr int nodeLayout = 1;

// What the map and the table show.
void forEachMember(auto& node, const auto& visit)
{
    visit(node.name, node.state, node.flags, node.condition, node.partitions, node.cpus, node.cpusAllocated);
    visit(node.load, node.memoryMb, node.memoryAllocatedMb, node.gpus, node.gpusAllocated);
    visit(node.features, node.reason, node.reasonBy, node.reasonAt);
}

template <typename Number>
QDataStream& operator<<(QDataStream& stream, const std::optional<Number>& number)
{
    return stream << number.value_or(-1);
}

template <typename Number>
QDataStream& operator>>(QDataStream& stream, std::optional<Number>& number)
{
    Number value = -1;
    stream >> value;
    number = value < 0 ? std::nullopt : std::optional(value);
    return stream;
}

} // namespace

Health Health::of(const QList<Finding>& findings)
{
    Health health{QDateTime::currentDateTimeUtc()};
    health.problems = std::count_if(findings.begin(), findings.end(), std::mem_fn(&Finding::isProblem));
    if (health.problems > 0) {
        health.worst = findings.first().severity;
        health.message = findings.first().message;
    }
    return health;
}

// Here and below, nothing is written for a cluster that was removed meanwhile.
void LastSeen::setHealth(const QString& cluster, const Health& health) const
{
    m_database.query("REPLACE INTO last_health SELECT name, ?, ?, ?, ? FROM clusters WHERE name = ?",
                     {health.time.toSecsSinceEpoch(), static_cast<int>(health.worst), health.problems,
                      health.message.left(300), cluster});
}

QHash<QString, Health> LastSeen::healths() const
{
    QHash<QString, Health> all;
    for (const Database::Row& row :
         m_database.query("SELECT cluster, time, worst, problems, message FROM last_health")) {
        const auto worst =
            static_cast<Severity>(std::clamp(row[2].toInt(), 0, static_cast<int>(Severity::Critical)));
        all[row[0].toString()] = {QDateTime::fromSecsSinceEpoch(row[1].toLongLong(), Qt::UTC), worst,
                                  row[3].toLongLong(), row[4].toString()};
    }
    return all;
}

void LastSeen::setNodes(const QString& cluster, const slurm::Snapshot& snapshot) const
{
    QByteArray bytes;
    QDataStream stream(&bytes, QIODevice::WriteOnly);
    stream.setVersion(QDataStream::Qt_6_4);
    for (const slurm::Node& node : snapshot.nodes) {
        forEachMember(node, [&](const auto&... members) { (stream << ... << members); });
    }
    m_database.query("REPLACE INTO last_nodes SELECT name, ?, ?, ? FROM clusters WHERE name = ?",
                     {snapshot.usage.time.toSecsSinceEpoch(), nodeLayout, qCompress(bytes, 1), cluster});
}

slurm::SharedSnapshot LastSeen::nodes(const QString& cluster) const
{
    const QList<Database::Row> rows = m_database.query(
        "SELECT time, nodes FROM last_nodes WHERE cluster = ? AND layout = ?", {cluster, nodeLayout});
    if (rows.isEmpty()) {
        return nullptr;
    }
    QDataStream stream(qUncompress(rows.first()[1].toByteArray()));
    stream.setVersion(QDataStream::Qt_6_4);
    QList<slurm::Node> nodes;
    while (!stream.atEnd()) {
        slurm::Node& node = nodes.emplace_back();
        forEachMember(node, [&](auto&... members) { (stream >> ... >> members); });
        if (stream.status() != QDataStream::Ok || node.condition < slurm::Condition::Idle ||
            node.condition > slurm::Condition::Down) {
            return nullptr;
        }
    }
    if (nodes.isEmpty()) {
        return nullptr;
    }
    const auto snapshot = std::make_shared<slurm::Snapshot>();
    snapshot->results[&slurm::queries::nodes()].rows = nodes;
    snapshot->tally();
    snapshot->usage.time = QDateTime::fromSecsSinceEpoch(rows.first()[0].toLongLong(), Qt::UTC);
    return snapshot;
}

void LastSeen::setCounts(const QString& cluster, const Counts& counts) const
{
    m_database.query("REPLACE INTO last_counts SELECT name, ? FROM clusters WHERE name = ?",
                     {compactJson(toJson(counts)), cluster});
}

Counts LastSeen::counts(const QString& cluster) const
{
    Counts counts;
    for (const Database::Row& row :
         m_database.query("SELECT counts FROM last_counts WHERE cluster = ?", {cluster})) {
        fromJson(m_database.json(row[0], "the counts of " + cluster), counts);
    }
    return counts;
}

} // namespace hpcdeck::store
