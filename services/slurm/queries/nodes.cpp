#include "services/core/error.h"
#include "services/core/text.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/records.h"
#include "services/slurm/values.h"

namespace hpcdeck::slurm::queries {
namespace {

using std::string_view;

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
        return std::any_of(names.begin(), names.end(),
                           [&](const char* name) { return flags.contains(QLatin1String(name)); });
    };
    const bool busy = base == u"ALLOCATED" || base == u"MIXED" || any({"COMPLETING"});
    const bool off = base == u"FUTURE" || any({"POWERED_DOWN", "POWERING_DOWN", "POWERING_UP"});
    if (any({"REBOOT_ISSUED"})) {
        return Condition::Rebooting;
    }
    if (base == u"DOWN" || base == u"ERROR" || any({"INVALID_REG"}) ||
        (!off && (base == u"UNKNOWN" || any({"NOT_RESPONDING"})))) {
        return Condition::Down;
    }
    if (any({"REBOOT_REQUESTED"})) {
        return Condition::Rebooting;
    }
    if (any({"DRAIN", "FAIL"})) {
        return busy ? Condition::Draining : Condition::Drained;
    }
    if (any({"POWERING_UP"})) {
        return Condition::PoweringUp;
    }
    if (any({"MAINTENANCE", "MAINT"})) {
        return Condition::Maintenance;
    }
    if (busy) {
        return base == u"ALLOCATED" ? Condition::Allocated : Condition::Mixed;
    }
    if (off) {
        return Condition::PoweredDown;
    }
    return any({"RESERVED"}) ? Condition::Reserved : Condition::Idle;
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
        m_amounts = {};
        bool hasCpus = false;
        forEachField(record, [&](string_view key, string_view value) {
            hasCpus = hasCpus || key == "CPUTot";
            readField(key, value, node);
        });
        if (node.name.isEmpty() || node.state.isEmpty() || !hasCpus) {
            throw Error("Slurm's answer cannot be read.",
                        "The record of node \"" + printable(node.name.left(60)) + "\" is incomplete.",
                        "Run `scontrol show node` on the cluster to see what it prints.");
        }
        countCpus(node);
        countGpus(node);
        // Slurm keeps the last load of a node that is off.
        if (node.isAsleep()) {
            node.load.reset();
        }
        return node;
    }

private:
    // The fields that only count together.
    struct Amounts {
        std::optional<int> effectiveCpus;
        qint64 specialCores = 0;
        qint64 threadsPerCore = 1;
        string_view gres;
        string_view gresUsed;
        string_view tres;
        string_view tresUsed;
    };

    // Before 22.05 Slurm gives only the cores that it keeps from jobs.
    void countCpus(Node& node) const
    {
        const qint64 kept = std::min<qint64>(node.cpus, m_amounts.specialCores * m_amounts.threadsPerCore);
        node.cpus = m_amounts.effectiveCpus.value_or(node.cpus - static_cast<int>(kept));
    }

    // GRES has every GPU, and TRES only those that accounting tracks.
    void countGpus(Node& node) const
    {
        const std::optional<int> tracked = gpusInTres(m_amounts.tres);
        node.gpus = std::max(gpusInGres(m_amounts.gres), tracked);
        if (!node.gpus) {
            return;
        }
        std::optional<int> whole = std::max(gpusInGres(m_amounts.gresUsed), gpusInTres(m_amounts.tresUsed));
        if (!whole && tracked && !m_amounts.tresUsed.empty()) {
            whole = 0;
        }
        const int shared = gpusHeldByShards(m_amounts.gres, m_amounts.gresUsed, *node.gpus);
        if (whole || shared > 0) {
            node.gpusAllocated = std::min(whole.value_or(0) + shared, *node.gpus);
        }
    }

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
            node.partitions = m_lists.get(
                value, [](string_view list) { return textOf(list).split(',', Qt::SkipEmptyParts); });
        } else if (key == "AvailableFeatures") {
            node.features = m_texts.get(value, textOf);
        } else if (key == "Version") {
            node.version = m_texts.get(value, textOf);
        } else if (key == "SlurmdStartTime" && value != "None") {
            node.slurmdStarted = QByteArrayView(value);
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
        } else if (key == "CPUEfctv") {
            m_amounts.effectiveCpus = numberOf<int>(value);
        } else if (key == "CoreSpecCount") {
            m_amounts.specialCores = countOf(value);
        } else if (key == "ThreadsPerCore") {
            m_amounts.threadsPerCore = countOf(value);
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
            m_amounts.gres = value;
        } else if (key == "GresUsed") {
            m_amounts.gresUsed = value;
        } else if (key == "CfgTRES") {
            m_amounts.tres = value;
        } else if (key == "AllocTRES") {
            m_amounts.tresUsed = value;
        }
    }

    Interned<NodeState> m_states;
    Interned<QStringList> m_lists;
    Interned<QString> m_texts;
    Amounts m_amounts;
};

QList<Node> parseNodes(const Reply& reply)
{
    const QList<QByteArrayView> records = splitRecords(reply.text, "NodeName");
    QList<Node> nodes;
    nodes.reserve(records.size());
    NodeReader reader;
    for (const QByteArrayView record : records) {
        nodes << reader.read(record);
    }
    const auto byName = [](const Node& a, const Node& b) { return compareNaturally(a.name, b.name) < 0; };
    if (!std::is_sorted(nodes.cbegin(), nodes.cend(), byName)) {
        std::sort(nodes.begin(), nodes.end(), byName);
    }
    return nodes;
}

} // namespace

const QueryOf<Node>& nodes()
{
    static const QueryOf<Node> query({.name = "nodes",
                                      .program = "scontrol",
                                      .options = {"-a", "-d"},
                                      .request = {"show", "node"},
                                      .restingPace = std::chrono::seconds(10),
                                      .canBeKept = true,
                                      .essential = true},
                                     parseNodes);
    return query;
}

} // namespace hpcdeck::slurm::queries
