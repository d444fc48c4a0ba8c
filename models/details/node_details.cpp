#include "models/details/node_details.h"

#include "services/core/text.h"
#include "services/slurm/records.h"

#include <QHash>

namespace hpcdeck::details {

namespace {

// "r01n" for r01n05.
QStringView beforeLastNumber(QStringView name)
{
    while (!name.isEmpty() && name.back().isDigit()) {
        name.chop(1);
    }
    return name;
}

// "r" for r01n05.
QStringView beforeFirstNumber(QStringView name)
{
    const auto* const digit = std::find_if(name.begin(), name.end(), [](QChar c) { return c.isDigit(); });
    return name.first(digit - name.begin());
}

// Names often tell the rack. With more of those than fit a screen, they would only hide the cells.
bool namesFewRacks(const QList<slurm::Node>& nodes)
{
    constexpr qsizetype mostRacks = 16;
    QSet<QStringView> racks;
    for (const slurm::Node& node : nodes) {
        racks << beforeLastNumber(node.name);
    }
    return racks.size() <= mostRacks && 2 * racks.size() <= nodes.size();
}

// "idle, drain" for IDLE+DRAIN+DYNAMIC_NORM.
QString stateInPlainWords(QString state)
{
    return state.remove("+DYNAMIC_NORM").toLower().replace('+', ", ").replace('_', ' ');
}

} // namespace

QList<NodeGroup> groupNodes(const slurm::Snapshot& snapshot, Grouping grouping)
{
    QList<NodeGroup> groups;
    QHash<QStringView, qsizetype> places;
    const auto add = [&](QStringView title, int node) {
        if (!places.contains(title)) {
            places[title] = groups.size();
            groups << NodeGroup{title.toString()};
        }
        groups[places[title]].nodes.push_back(node);
    };
    const bool byRack = grouping == Grouping::Name && namesFewRacks(snapshot.nodes);
    for (int index = 0; index < snapshot.nodes.size(); ++index) {
        const slurm::Node& node = snapshot.nodes[index];
        if (grouping == Grouping::Name) {
            add(byRack ? beforeLastNumber(node.name) : beforeFirstNumber(node.name), index);
        } else if (node.partitions.isEmpty()) {
            add(u"no partition", index);
        } else {
            std::for_each(node.partitions.begin(), node.partitions.end(),
                          [&](const QString& partition) { add(partition, index); });
        }
    }
    for (NodeGroup& group : groups) {
        group.title.chop(group.title.endsWith('-') ? 1 : 0);
    }
    return groups;
}

std::optional<double> useOf(const slurm::Node& node, Measure measure)
{
    const auto share = [](std::optional<qint64> used, std::optional<qint64> total) {
        return used && total > 0 ? std::optional(std::min(1.0, static_cast<double>(*used) /
                                                                   static_cast<double>(total.value_or(1))))
                                 : std::nullopt;
    };
    switch (measure) {
    case Measure::Memory: return share(node.memoryAllocatedMb, node.memoryMb);
    case Measure::Gpu: return share(node.gpusAllocated.value_or(0), node.gpus);
    default: return share(node.cpusAllocated, node.cpus);
    }
}

tables::Tone toneOf(slurm::Condition condition)
{
    switch (condition) {
    case slurm::Condition::Idle: return tables::Tone::Good;
    case slurm::Condition::Mixed:
    case slurm::Condition::Allocated: return tables::Tone::Busy;
    case slurm::Condition::PoweringUp:
    case slurm::Condition::Draining:
    case slurm::Condition::Drained: return tables::Tone::Warning;
    case slurm::Condition::Down: return tables::Tone::Bad;
    default: return tables::Tone::Muted;
    }
}

QString glanceAt(const slurm::Node& node)
{
    QStringList lines{node.name + ": " + slurm::nameOf(node.condition),
                      QString("%1 of %2 CPUs").arg(node.cpusAllocated).arg(node.cpus)};
    if (node.memoryMb) {
        lines << megabytes(node.memoryAllocatedMb.value_or(0)) + " of " + megabytes(*node.memoryMb);
    }
    if (node.gpus) {
        lines << QString("%1 of %2 GPUs").arg(node.gpusAllocated.value_or(0)).arg(*node.gpus);
    }
    if (!node.reason.isEmpty()) {
        lines << node.reason;
    }
    return printableLines(lines.join('\n'));
}

QList<DetailSection> detailsOf(const slurm::Node& node, const slurm::Snapshot& snapshot,
                               const QList<store::NodeChange>& changes)
{
    DetailSection reason{"Reason"};
    if (!node.reason.isEmpty()) {
        reason.fields = {
            {"Text", node.reason}, {"Set by", node.reasonBy}, {"Since", localTime(node.reasonAt)}};
    }
    DetailSection jobs{"Jobs"};
    for (const slurm::Job& job : snapshot.jobs) {
        if (!job.nodeList.isEmpty() && job.nodeNames().contains(node.name)) {
            jobs.fields.emplace_back(job.id, job.name + ", of " + job.user + ", " + job.state.toLower() +
                                                 " for " + job.elapsed);
            jobs.links[job.id] = {.title = "Show job " + job.id, .view = "jobs", .key = job.id};
        }
    }
    DetailSection history{"Changes of state"};
    for (const store::NodeChange& change : changes) {
        history.fields.emplace_back(briefTime(change.time),
                                    stateInPlainWords(change.state) +
                                        (change.reason.isEmpty() ? QString() : ": " + change.reason));
    }
    QList<DetailSection> sections{reason, jobs, history, {"All fields", slurm::fieldsOf(node.record)}};
    sections.removeIf([](const DetailSection& section) { return section.fields.isEmpty(); });
    return sections;
}

} // namespace hpcdeck::details
