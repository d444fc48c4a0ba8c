#include "services/jobs/usage.h"

#include <QDateTime>
#include <QHash>

namespace hpcdeck::jobs {
namespace {

qint64 endWithin(const slurm::Run& run, const store::Span& span)
{
    return run.end == 0 ? span.until : std::min(run.end, span.until);
}

void addTo(Use& use, const slurm::Run& run, const store::Span& span)
{
    const qint64 inside = endWithin(run, span) - std::max(run.start, span.from);
    const bool startsInside = run.start >= span.from && run.start < span.until;
    if (run.start == 0 || (inside <= 0 && !startsInside)) {
        return;
    }
    // Slurm does not say when a job was suspended, only for how long.
    const qint64 whole = run.end - run.start;
    const double awake =
        whole > run.elapsed ? static_cast<double>(run.elapsed) / static_cast<double>(whole) : 1;
    const double seconds = static_cast<double>(std::max<qint64>(inside, 0)) * awake;

    ++use.jobs;
    use.cpuSeconds += seconds * run.cpus;
    use.gpuSeconds += seconds * run.gpus;
    use.failedCpuSeconds += run.hasFailed() ? seconds * run.cpus : 0;
    if (startsInside) {
        use.waits << run.waited().value_or(0);
    }
    // The steps of a job that still runs have not been measured in full.
    if (const std::optional<double> share = run.end > 0 ? run.cpuShare() : std::nullopt) {
        use.measuredCpuSeconds += seconds * run.cpus;
        use.idleCpuSeconds += seconds * run.cpus * std::max(1 - *share, 0.0);
    }
    if (const std::optional<double> share = run.end > 0 ? run.memoryShare() : std::nullopt) {
        use.measuredMemory += seconds * static_cast<double>(run.memoryMb);
        use.idleMemory += seconds * static_cast<double>(run.memoryMb) * std::max(1 - *share, 0.0);
    }
}

void sortWaits(Use& use)
{
    std::sort(use.waits.begin(), use.waits.end());
}

// With their names and starts.
QList<Use> stretchesOf(Stretch stretch, const store::Span& period)
{
    QDateTime time = QDateTime::fromSecsSinceEpoch(period.from);
    if (stretch == Stretch::Hour) {
        time = time.addSecs(-60 * time.time().minute() - time.time().second());
    } else {
        time = time.date().addDays(stretch == Stretch::Week ? 1 - time.date().dayOfWeek() : 0).startOfDay();
    }

    QList<Use> stretches;
    while (time.toSecsSinceEpoch() < period.until) {
        const QString name = time.toString(stretch == Stretch::Hour ? "yyyy-MM-dd HH:mm" : "yyyy-MM-dd");
        stretches << Use{name, std::max(time.toSecsSinceEpoch(), period.from)};
        time = stretch == Stretch::Hour ? time.addSecs(3600)
                                        : time.date().addDays(stretch == Stretch::Week ? 7 : 1).startOfDay();
    }
    return stretches;
}

} // namespace

std::optional<double> Use::cpuShare() const
{
    return measuredCpuSeconds > 0 ? std::optional(1 - idleCpuSeconds / measuredCpuSeconds) : std::nullopt;
}

std::optional<double> Use::memoryShare() const
{
    return measuredMemory > 0 ? std::optional(1 - idleMemory / measuredMemory) : std::nullopt;
}

std::optional<qint64> Use::wait(double quantile) const
{
    if (waits.isEmpty()) {
        return std::nullopt;
    }
    return waits[qRound64(quantile * static_cast<double>(waits.size() - 1))];
}

QList<Use> useBy(QString slurm::Run::*key, const QList<slurm::Run>& runs, const store::Span& period)
{
    QHash<QString, Use> byName;
    for (const slurm::Run& run : runs) {
        Use& use = byName[run.*key];
        use.name = run.*key;
        addTo(use, run, period);
    }
    QList<Use> all = byName.values();
    all.removeIf([](const Use& use) { return use.jobs == 0; });
    std::for_each(all.begin(), all.end(), sortWaits);
    std::sort(all.begin(), all.end(), [](const Use& a, const Use& b) {
        return std::tie(b.cpuSeconds, a.name) < std::tie(a.cpuSeconds, b.name);
    });
    return all;
}

Use useOfAll(const QList<slurm::Run>& runs, const store::Span& period)
{
    Use use;
    for (const slurm::Run& run : runs) {
        addTo(use, run, period);
    }
    sortWaits(use);
    return use;
}

QList<Use> useOverTime(Stretch stretch, const QList<slurm::Run>& runs, const store::Span& period)
{
    QList<Use> all = stretchesOf(stretch, period);
    for (const slurm::Run& run : runs) {
        const auto startsLater = std::partition_point(all.cbegin(), all.cend(),
                                                      [&](const Use& use) { return use.from <= run.start; });
        for (qsizetype index = std::max<qsizetype>(startsLater - all.cbegin() - 1, 0);
             run.start > 0 && index < all.size() && all[index].from <= endWithin(run, period); ++index) {
            addTo(all[index], run,
                  {all[index].from, index + 1 < all.size() ? all[index + 1].from : period.until});
        }
    }
    std::for_each(all.begin(), all.end(), sortWaits);
    return all;
}

} // namespace hpcdeck::jobs
