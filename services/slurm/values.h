#pragma once

#include <QDateTime>

#include <charconv>
#include <optional>
#include <string_view>

// Single values, as Slurm writes them.
namespace hpcdeck::slurm {

inline std::string_view viewOf(QByteArrayView bytes)
{
    return {bytes.data(), static_cast<size_t>(bytes.size())};
}

// Empty for anything but a whole, sane number.
template <typename Number>
std::optional<Number> numberOf(std::string_view text)
{
    Number number{};
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    // Sums of these must not overflow, whatever the text says.
    const bool isSane = number >= 0 && static_cast<double>(number) < 1e12;
    return failure == std::errc() && end == text.data() + text.size() && isSane ? std::optional(number)
                                                                                : std::nullopt;
}

// Zero for anything but a number.
int countOf(std::string_view text);
// As UTC; invalid for "Unknown" and the like.
QDateTime slurmTime(std::string_view text);
// Of a span such as "5:03", "2:00:00" or "1-12:00:00"; empty for "UNLIMITED" and the like.
std::optional<qint64> secondsIn(const QString& span);

// The GPUs in a GRES list such as "gpu:a100:2(S:2,7),vis:no_consume:1"; empty where it has none.
std::optional<int> gpusInGres(std::string_view gres);
// The same for a TRES list such as "cpu=8,gres/gpu=8,gres/gpu:a100=8".
std::optional<int> gpusInTres(std::string_view tres);
// The GPUs in a request such as "gres:gpu:a100:2", "gres/gpu=2" or "gres/gpu".
qint64 gpusAsked(std::string_view request);
// What squeue prints of a job's GPUs.
struct JobGpus {
    std::string_view allocated;
    std::string_view perJob;
    std::string_view perNode;
    std::string_view perTask;
    int nodes = 0;
    int tasks = 0;

    // Slurm counts GPUs among a job's resources only where the site accounts for them. Elsewhere its request
    // tells.
    int count() const;
};
// The megabytes in a TRES list such as "cpu=8,mem=62.50G".
std::optional<qint64> memoryInTres(std::string_view tres);
// How many of a node's GPUs jobs hold shards of. Where Slurm does not say which, it is the fewest that can
// be.
int gpusHeldByShards(std::string_view gres, std::string_view gresUsed, int gpus);

// Array tasks from `first` to `last`.
struct TaskRange {
    qint64 first = 0;
    qint64 last = 0;
    qint64 step = 1;

    qint64 count() const { return (last - first) / step + 1; }
    bool has(qint64 task) const { return task >= first && task <= last && (task - first) % step == 0; }
};

// Those of an id such as "12_[1,5-99:2%4]"; none where it has no brackets.
QList<TaskRange> rangesInJobId(const QString& id);
// How many tasks it stands for.
qint64 tasksInJobId(const QString& id);

} // namespace hpcdeck::slurm
