#include "services/slurm/parse.h"

#include "services/core/error.h"
#include "services/core/text.h"
#include "services/slurm/records.h"

#include <QRegularExpression>

#include <charconv>
#include <unordered_map>

namespace hpcdeck {
namespace {

using std::string_view;

template <typename Number>
std::optional<Number> numberOf(string_view text)
{
    Number number{};
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    // Sums of these must not overflow, whatever the text says.
    const bool isSane = number >= 0 && static_cast<double>(number) < 1e12;
    return failure == std::errc() && end == text.data() + text.size() && isSane ? std::optional(number) : std::nullopt;
}

int countOf(string_view text)
{
    return numberOf<int>(text).value_or(0);
}

QDateTime slurmTime(string_view text)
{
    if (text.size() != 19) {
        return {};
    }
    const auto part = [&](size_t start, size_t size) { return numberOf<int>(text.substr(start, size)).value_or(-1); };
    const QTime time(part(11, 2), part(14, 2), part(17, 2));
    return time.isValid() && part(0, 4) > 0 ? QDateTime(QDate(part(0, 4), part(5, 2), part(8, 2)), time, Qt::UTC) : QDateTime();
}

// Calls `visit` for each item of a comma list. Commas inside parentheses part nothing.
void forEachItem(string_view list, const auto& visit)
{
    int depth = 0;
    size_t start = 0;
    for (size_t at = 0; at <= list.size(); ++at) {
        if (at == list.size() || (list[at] == ',' && depth <= 0)) {
            visit(list.substr(start, at - start));
            start = at + 1;
        } else {
            depth += list[at] == '(' ? 1 : list[at] == ')' ? -1 : 0;
        }
    }
}

void addGpus(std::optional<int>& total, int count)
{
    total = std::min(total.value_or(0) + std::min(count, 1 << 20), 1 << 20);
}

// Thousands of nodes repeat a few values, which then share their memory.
template <typename Value>
class Interned {
public:
    const Value& get(string_view text, const auto& make)
    {
        const auto [entry, isNew] = m_values.try_emplace(text);
        if (isNew) {
            entry->second = make(text);
        }
        return entry->second;
    }

private:
    std::unordered_map<string_view, Value> m_values;
};

struct NodeState {
    QString base;
    QStringList flags;
    Condition condition = Condition::Idle;
};

Condition conditionOf(const QString& base, const QStringList& flags)
{
    const auto any = [&](std::initializer_list<const char*> names) {
        return std::any_of(names.begin(), names.end(), [&](const char* name) { return flags.contains(QLatin1String(name)); });
    };
    const bool busy = base == u"ALLOCATED" || base == u"MIXED" || any({"COMPLETING"});
    const bool off = base == u"FUTURE" || any({"POWERED_DOWN", "POWERING_DOWN", "POWERING_UP"});
    if (any({"REBOOT_ISSUED"})) {
        return Condition::Rebooting;
    }
    if (base == u"DOWN" || base == u"ERROR" || any({"INVALID_REG"}) || (!off && (base == u"UNKNOWN" || any({"NOT_RESPONDING"})))) {
        return Condition::Down;
    }
    if (any({"REBOOT_REQUESTED"})) {
        return Condition::Rebooting;
    }
    if (any({"DRAIN", "FAIL"})) {
        return busy ? Condition::Draining : Condition::Drained;
    }
    if (busy) {
        return base == u"ALLOCATED" ? Condition::Allocated : Condition::Mixed;
    }
    if (off) {
        return Condition::PoweredDown;
    }
    return any({"RESERVED", "MAINTENANCE", "MAINT"}) ? Condition::Reserved : Condition::Idle;
}

NodeState nodeStateOf(string_view text)
{
    NodeState state{.flags = textOf(text).toUpper().split('+', Qt::SkipEmptyParts)};
    state.base = state.flags.isEmpty() ? QString() : state.flags.takeFirst();
    if (state.base.endsWith('*')) {
        state.base.chop(1);
        state.flags << "NOT_RESPONDING";
    }
    state.condition = conditionOf(state.base, state.flags);
    return state;
}

// The stamp of who and when ends the reason's first line.
void readReason(string_view text, Node& node)
{
    const string_view line = text.substr(0, text.find('\n'));
    const size_t open = line.rfind(" [");
    const size_t at = line.rfind('@');
    string_view first = line;
    if (line.ends_with(']') && open != string_view::npos && at != string_view::npos && at > open) {
        node.reasonAt = slurmTime(line.substr(at + 1, line.size() - at - 2));
        if (node.reasonAt.isValid()) {
            node.reasonBy = textOf(line.substr(open + 2, at - open - 2));
            first = line.substr(0, open);
        }
    }
    node.reason = QString::fromUtf8(QByteArrayView(first)) +
                  QString::fromUtf8(QByteArrayView(text.substr(line.size()))).replace("\n          ", "\n");
}

class NodeReader {
public:
    Node read(QByteArrayView record)
    {
        Node node{.record = record};
        m_gres = m_gresUsed = m_tres = m_tresUsed = {};
        bool hasCpus = false;
        forEachField(record, [&](string_view key, string_view value) {
            hasCpus = hasCpus || key == "CPUTot";
            readField(key, value, node);
        });
        if (node.name.isEmpty() || node.state.isEmpty() || !hasCpus) {
            throw Error("Slurm's answer cannot be read.", "The record of node \"" + printable(node.name.left(60)) + "\" is incomplete.",
                        "Run `scontrol show node` on the cluster to see what it prints.");
        }
        const std::optional<int> tracked = gpusInTres(m_tres);
        node.gpus = tracked ? tracked : gpusInGres(m_gres);
        node.gpusAllocated = gpusInTres(m_tresUsed) ? gpusInTres(m_tresUsed) : gpusInGres(m_gresUsed);
        if (!node.gpusAllocated && tracked && !m_tresUsed.empty()) {
            node.gpusAllocated = 0;
        }
        if (!node.gpus) {
            node.gpusAllocated.reset();
        }
        return node;
    }

private:
    void readField(string_view key, string_view value, Node& node)
    {
        if (key == "NodeName" && node.name.isEmpty()) {
            node.name = QString::fromUtf8(QByteArrayView(value));
        } else if (key == "State" && node.state.isEmpty()) {
            const NodeState& state = m_states.get(value, nodeStateOf);
            node.state = state.base;
            node.flags = state.flags;
            node.condition = state.condition;
        } else if (key == "Partitions") {
            node.partitions = m_lists.get(value, [](string_view list) { return textOf(list).split(',', Qt::SkipEmptyParts); });
        } else if (key == "AvailableFeatures" || key == "Version") {
            (key == "Version" ? node.version : node.features) = m_texts.get(value, textOf);
        } else if (key == "Reason") {
            readReason(value, node);
        } else if (key == "Comment" && value != "(null)") {
            node.comment = QString::fromUtf8(QByteArrayView(value));
        } else {
            readAmount(key, value, node);
        }
    }

    void readAmount(string_view key, string_view value, Node& node)
    {
        if (key == "CPUTot") {
            node.cpus = countOf(value);
        } else if (key == "CPUAlloc") {
            node.cpusAllocated = countOf(value);
        } else if (key == "CPULoad") {
            node.load = numberOf<double>(value);
        } else if (key == "RealMemory") {
            node.memoryMb = numberOf<qint64>(value);
        } else if (key == "AllocMem") {
            node.memoryAllocatedMb = numberOf<qint64>(value);
        } else if (key == "FreeMem") {
            node.memoryFreeMb = numberOf<qint64>(value);
        } else if (key == "Gres") {
            m_gres = value;
        } else if (key == "GresUsed") {
            m_gresUsed = value;
        } else if (key == "CfgTRES") {
            m_tres = value;
        } else if (key == "AllocTRES") {
            m_tresUsed = value;
        }
    }

    Interned<NodeState> m_states;
    Interned<QStringList> m_lists;
    Interned<QString> m_texts;
    string_view m_gres, m_gresUsed, m_tres, m_tresUsed;
};

// The fields of a record that is rare enough to be read the slow way.
class Fields {
public:
    explicit Fields(QByteArrayView record)
    {
        forEachField(record, [this](string_view key, string_view value) { m_values.emplace(key, value); });
    }
    string_view operator[](string_view key) const { return m_values.contains(key) ? m_values.at(key) : string_view(); }

private:
    std::unordered_map<string_view, string_view> m_values;
};

enum JobField {
    Id,
    User,
    Account,
    State,
    PartitionName,
    Reason,
    NodeList,
    Dependency,
    Elapsed,
    Limit,
    NodeCount,
    Cpus,
    Priority,
    Submit,
    Start,
    End,
    Name,
    JobFieldCount
};

Job jobOf(const std::array<string_view, JobFieldCount>& fields)
{
    return {.id = textOf(fields[Id]),
            .name = QString::fromUtf8(QByteArrayView(fields[Name])),
            .user = textOf(fields[User]),
            .account = textOf(fields[Account]),
            .state = textOf(fields[State]),
            .partition = textOf(fields[PartitionName]),
            .reason = textOf(fields[Reason]),
            .nodeList = textOf(fields[NodeList]),
            .dependency = textOf(fields[Dependency]),
            .elapsed = textOf(fields[Elapsed]),
            .timeLimit = textOf(fields[Limit]),
            .nodes = countOf(fields[NodeCount].substr(0, fields[NodeCount].find('-'))),
            .cpus = countOf(fields[Cpus]),
            .priority = numberOf<qint64>(fields[Priority]).value_or(0),
            .tasks = tasksInJobId(textOf(fields[Id])),
            .submitted = slurmTime(fields[Submit]),
            .start = slurmTime(fields[Start]),
            .end = slurmTime(fields[End])};
}

} // namespace

std::optional<int> gpusInGres(string_view gres)
{
    std::optional<int> total;
    forEachItem(gres, [&](string_view item) {
        if (item == "gpu" || item.starts_with("gpu:") || item.starts_with("gpu(")) {
            // A type may be written "(null)", so only a closing group is cut.
            const string_view bare = item.ends_with(')') ? item.substr(0, item.rfind('(')) : item;
            addGpus(total, numberOf<int>(bare.substr(bare.rfind(':') + 1)).value_or(1));
        }
    });
    return total;
}

std::optional<int> gpusInTres(string_view tres)
{
    std::optional<int> all;
    std::optional<int> byType;
    forEachItem(tres, [&](string_view item) {
        if (item.starts_with("gres/gpu=") || item.starts_with("gres/gpu:")) {
            addGpus(item.starts_with("gres/gpu=") ? all : byType, countOf(item.substr(item.rfind('=') + 1)));
        }
    });
    return all ? all : byType;
}

qint64 tasksInJobId(const QString& id)
{
    constexpr qint64 mostTasks = 1 << 24;
    const qsizetype open = id.indexOf('[');
    if (open < 0) {
        return 1;
    }
    static const QRegularExpression range(R"((\d{1,9})(?:-(\d{1,9})(?::(\d{1,9}))?)?)");
    qint64 tasks = 0;
    for (const QRegularExpressionMatch& match : range.globalMatch(id.mid(open).section('%', 0, 0))) {
        const qint64 span = std::max(0, match.captured(2).toInt() - match.captured(1).toInt());
        tasks += span / std::max(1, match.captured(3).toInt()) + 1;
    }
    return std::clamp<qint64>(tasks, 1, mostTasks);
}

QList<Node> parseNodes(QByteArrayView text)
{
    const QList<QByteArrayView> records = splitRecords(text, "NodeName");
    QList<Node> nodes;
    nodes.reserve(records.size());
    NodeReader reader;
    for (const QByteArrayView record : records) {
        nodes << reader.read(record);
    }
    return nodes;
}

QList<Partition> parsePartitions(QByteArrayView text)
{
    QList<Partition> partitions;
    for (const QByteArrayView record : splitRecords(text, "PartitionName")) {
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
                                .maxNodes = numberOf<int>(fields["MaxNodes"]),
                                .record = record};
    }
    return partitions;
}

QList<Reservation> parseReservations(QByteArrayView text)
{
    QList<Reservation> reservations;
    for (const QByteArrayView record : splitRecords(text, "ReservationName")) {
        const Fields fields(record);
        reservations << Reservation{.name = textOf(fields["ReservationName"]),
                                    .state = textOf(fields["State"]),
                                    .start = slurmTime(fields["StartTime"]),
                                    .end = slurmTime(fields["EndTime"]),
                                    .nodeList = textOf(fields["Nodes"]),
                                    .nodes = countOf(fields["NodeCnt"]),
                                    .users = textOf(fields["Users"]),
                                    .accounts = textOf(fields["Accounts"]),
                                    .flags = textOf(fields["Flags"]),
                                    .record = record};
    }
    return reservations;
}

QByteArray jobFormat(const QByteArray& separator)
{
    // In the order of JobField.
    return QByteArray("%i %u %a %T %P %r %N %E %M %l %D %C %Q %V %S %e %j ").replace(' ', separator);
}

QList<Job> parseJobs(QByteArrayView bytes, const QByteArray& separator)
{
    QList<Job> jobs;
    const string_view mark(separator.constData(), static_cast<size_t>(separator.size()));
    for (string_view text(bytes.data(), static_cast<size_t>(bytes.size())); text.find_first_not_of("\r\n") != string_view::npos;) {
        text.remove_prefix(text.find_first_not_of("\r\n"));
        std::array<string_view, JobFieldCount> fields;
        for (string_view& field : fields) {
            const size_t end = text.find(mark);
            field = text.substr(0, end);
            if (end == string_view::npos || fields[Id].empty() || fields[Id].front() < '0' || fields[Id].front() > '9') {
                throw Error("Slurm's answer cannot be read.", "The list of jobs is cut off or garbled.",
                            "Run `squeue` on the cluster to see what it prints.");
            }
            text.remove_prefix(end + mark.size());
        }
        jobs << jobOf(fields);
    }
    return jobs;
}

} // namespace hpcdeck
