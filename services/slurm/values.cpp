#include "services/slurm/values.h"

#include <QRegularExpression>

#include <cmath>

namespace hpcdeck::slurm {
namespace {

// Calls `visit` for each item of a comma list. Commas inside parentheses part nothing.
void forEachItem(std::string_view list, const auto& visit)
{
    int depth = 0;
    size_t start = 0;
    for (size_t at = 0; at <= list.size(); ++at) {
        if (at == list.size() || (list[at] == ',' && depth <= 0)) {
            visit(list.substr(start, at - start));
            start = at + 1;
        } else if (list[at] == '(') {
            ++depth;
        } else if (list[at] == ')') {
            --depth;
        }
    }
}

void addGpus(std::optional<int>& total, int count)
{
    total = std::min(total.value_or(0) + std::min(count, 1 << 20), 1 << 20);
}

// The count of an item such as "gpu:a100:2(S:0)". A type may be written "(null)", so only a closing group is
// cut.
int countInGres(std::string_view item)
{
    const std::string_view bare = item.ends_with(')') ? item.substr(0, item.rfind('(')) : item;
    return numberOf<int>(bare.substr(bare.rfind(':') + 1)).value_or(1);
}

bool isShard(std::string_view item)
{
    return item.starts_with("shard:") || item.starts_with("mps:");
}

} // namespace

int countOf(std::string_view text)
{
    return numberOf<int>(text).value_or(0);
}

QDateTime slurmTime(std::string_view text)
{
    if (text.size() != 19) {
        return {};
    }
    const auto part = [&](size_t start, size_t size) {
        return numberOf<int>(text.substr(start, size)).value_or(-1);
    };
    const QTime time(part(11, 2), part(14, 2), part(17, 2));
    return time.isValid() && part(0, 4) > 0
               ? QDateTime(QDate(part(0, 4), part(5, 2), part(8, 2)), time, Qt::UTC)
               : QDateTime();
}

std::optional<qint64> secondsIn(const QString& span)
{
    static const QRegularExpression parts(R"(\A(?:(?:(\d{1,6})-)?(\d{1,6}):)?(\d{1,6}):(\d\d)\z)");
    const QRegularExpressionMatch match = parts.match(span);
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    const qint64 hours = match.captured(1).toLongLong() * 24 + match.captured(2).toLongLong();
    const qint64 minutes = hours * 60 + match.captured(3).toLongLong();
    return minutes * 60 + match.captured(4).toLongLong();
}

std::optional<int> gpusInGres(std::string_view gres)
{
    std::optional<int> total;
    forEachItem(gres, [&](std::string_view item) {
        if (item == "gpu" || item.starts_with("gpu:") || item.starts_with("gpu(")) {
            addGpus(total, countInGres(item));
        }
    });
    return total;
}

std::optional<int> gpusInTres(std::string_view tres)
{
    std::optional<int> all;
    std::optional<int> byType;
    forEachItem(tres, [&](std::string_view item) {
        if (item.starts_with("gres/gpu=") || item.starts_with("gres/gpu:")) {
            addGpus(item.starts_with("gres/gpu=") ? all : byType, countOf(item.substr(item.rfind('=') + 1)));
        }
    });
    return all ? all : byType;
}

qint64 gpusAsked(std::string_view request)
{
    std::optional<int> total;
    forEachItem(request, [&](std::string_view item) {
        const std::string_view gres =
            item.starts_with("gres:") || item.starts_with("gres/") ? item.substr(5) : item;
        if (gres.substr(0, gres.find_first_of(":=")) == "gpu") {
            addGpus(total, std::max(numberOf<int>(gres.substr(gres.find_last_of(":=") + 1)).value_or(1), 0));
        }
    });
    return total.value_or(0);
}

int JobGpus::count() const
{
    if (const std::optional<int> counted = gpusInTres(allocated)) {
        return *counted;
    }
    const qint64 most = std::max({gpusAsked(perJob), gpusAsked(perNode) * nodes, gpusAsked(perTask) * tasks});
    return static_cast<int>(std::min<qint64>(most, std::numeric_limits<int>::max()));
}

std::optional<qint64> memoryInTres(std::string_view tres)
{
    constexpr std::string_view name = "mem=";
    constexpr std::string_view units = "MGTP";
    std::optional<qint64> megabytes;
    forEachItem(tres, [&](std::string_view item) {
        if (!item.starts_with(name) || units.find(item.back()) == std::string_view::npos) {
            return;
        }
        if (const auto number = numberOf<double>(item.substr(name.size(), item.size() - name.size() - 1))) {
            const double size = *number * std::pow(1024, units.find(item.back()));
            megabytes = std::llround(std::min(size, 1e12));
        }
    });
    return megabytes;
}

int gpusHeldByShards(std::string_view gres, std::string_view gresUsed, int gpus)
{
    qint64 shards = 0;
    forEachItem(gres, [&](std::string_view item) { shards += isShard(item) ? countInGres(item) : 0; });
    qint64 held = 0;
    forEachItem(gresUsed, [&](std::string_view item) {
        if (!isShard(item) || shards == 0) {
            return;
        }
        // From 23.02 on each GPU's share follows: "shard:3(2/4,1/4,0/4)".
        const std::string_view shares = item.ends_with(')') ? item.substr(item.rfind('(') + 1) : "";
        if (shares.empty() || shares.starts_with("IDX") || shares.find('/') == std::string_view::npos) {
            held += (qint64(countInGres(item)) * gpus + shards - 1) / shards;
            return;
        }
        forEachItem(shares.substr(0, shares.size() - 1), [&](std::string_view share) {
            held += countOf(share.substr(0, share.find('/'))) > 0 ? 1 : 0;
        });
    });
    return static_cast<int>(std::min<qint64>(held, gpus));
}

QList<TaskRange> rangesInJobId(const QString& id)
{
    const qsizetype open = id.indexOf('[');
    if (open < 0) {
        return {};
    }
    static const QRegularExpression range(R"((\d{1,9})(?:-(\d{1,9})(?::(\d{1,9}))?)?)");
    QList<TaskRange> ranges;
    for (const QRegularExpressionMatch& match : range.globalMatch(id.mid(open).section('%', 0, 0))) {
        const int first = match.captured(1).toInt();
        ranges << TaskRange{first, std::max(first, match.captured(2).toInt()),
                            std::max(1, match.captured(3).toInt())};
    }
    return ranges;
}

qint64 tasksInJobId(const QString& id)
{
    constexpr qint64 mostTasks = 1 << 24;
    qint64 tasks = 0;
    for (const TaskRange& range : rangesInJobId(id)) {
        tasks += range.count();
    }
    return std::clamp<qint64>(tasks, 1, mostTasks);
}

} // namespace hpcdeck::slurm
