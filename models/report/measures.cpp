#include "models/report/measures.h"

#include "services/core/text.h"

namespace hpcdeck::report {
namespace {

double hours(double seconds)
{
    return seconds / 3600;
}

std::optional<double> hoursIf(bool isKnown, double seconds)
{
    return isKnown ? std::optional(hours(seconds)) : std::nullopt;
}

std::optional<double> percent(double part, double whole)
{
    return whole > 0 ? std::optional(100 * part / whole) : std::nullopt;
}

std::optional<double> waitOf(const Figures& figures, double quantile)
{
    const std::optional<qint64> seconds = figures.use.wait(quantile);
    return seconds ? std::optional(static_cast<double>(*seconds)) : std::nullopt;
}

} // namespace

QString Measure::textOf(const Figures& figures) const
{
    const std::optional<double> value = of(figures);
    if (!value) {
        return "–";
    }
    const QLocale english(QLocale::English);
    switch (unit) {
    case Unit::Money: return (english.toString(*value, 'f', 2) + ' ' + currency).trimmed();
    case Unit::Seconds: return duration(std::llround(*value));
    case Unit::Percent: return english.toString(*value, 'f', *value > 0 && *value < 10 ? 1 : 0) + '%';
    case Unit::Hours:
        return english.toString(*value, 'f', *value == 0 || *value >= 100 ? 0 : *value >= 1 ? 1 : 2);
    default: return grouped(std::llround(*value));
    }
}

QJsonValue Measure::valueOf(const Figures& figures) const
{
    const std::optional<double> value = of(figures);
    const double steps = unit == Unit::Hours || unit == Unit::Money ? 10'000 : 10;
    return value ? QJsonValue(std::round(*value * steps) / steps) : QJsonValue();
}

QList<Measure> measuresOf(const Report& report)
{
    using enum Measure::Unit;
    QList<Measure> measures{
        {"jobs", "Jobs", Count, [](const Figures& one) { return static_cast<double>(one.use.jobs); }},
        {"cpu_hours", "CPU hours", Hours, [](const Figures& one) { return hours(one.use.cpuSeconds); }},
        {"total_cpu_hours", "CPU hours with sub-accounts", Hours,
         [](const Figures& one) { return hoursIf(one.use.totalCpuSeconds > 0, one.use.totalCpuSeconds); }},
        {"gpu_hours", "GPU hours", Hours, [](const Figures& one) { return hours(one.use.gpuSeconds); }},
    };
    QStringList currencies = report.total.now.costs.keys() + report.total.before.costs.keys();
    currencies.removeDuplicates();
    for (const QString& currency : std::as_const(currencies)) {
        const auto cost = [currency](const Figures& one) {
            return one.costs.contains(currency) ? std::optional(one.costs[currency]) : std::nullopt;
        };
        measures << Measure{"cost", "Cost", Money, cost, currency};
    }
    return measures +
           QList<Measure>{
               {"median_wait_seconds", "Median wait", Seconds,
                [](const Figures& one) { return waitOf(one, 0.5); }},
               {"long_wait_seconds", "9 in 10 started within", Seconds,
                [](const Figures& one) { return waitOf(one, 0.9); }},
               {"idle_cpu_hours", "CPU hours held but idle", Hours,
                [](const Figures& one) {
                    return hoursIf(one.use.measuredCpuSeconds > 0, one.use.idleCpuSeconds);
                }},
               {"unused_memory_percent", "Memory held but unused", Percent,
                [](const Figures& one) { return percent(one.use.idleMemory, one.use.measuredMemory); }},
               {"failed_jobs", "Failed jobs", Count,
                [](const Figures& one) { return static_cast<double>(one.use.failedRuns); }},
               {"failed_cpu_hours", "CPU hours of failed jobs", Hours,
                [](const Figures& one) { return hours(one.use.failedCpuSeconds); }},
               {"capacity_cpu_hours", "Capacity in CPU hours", Hours,
                [](const Figures& one) {
                    return hoursIf(one.capacity.cpuSeconds > 0, one.capacity.cpuSeconds);
                }},
               {"cpu_use_percent", "CPU capacity used", Percent,
                [](const Figures& one) {
                    return percent(one.cpuSecondsOfCapacity, one.capacity.cpuSeconds);
                }},
               {"gpu_use_percent", "GPU capacity used", Percent,
                [](const Figures& one) {
                    return percent(one.gpuSecondsOfCapacity, one.capacity.gpuSeconds);
                }},
               {"down_cpu_hours", "CPU hours lost to downtime", Hours,
                [](const Figures& one) {
                    return hoursIf(one.capacity.cpuSeconds > 0, one.capacity.downCpuSeconds);
                }},
               {"down_percent", "Downtime", Percent,
                [](const Figures& one) {
                    return percent(one.capacity.downCpuSeconds, one.capacity.cpuSeconds);
                }},
           };
}

QList<Measure> measuresCalled(const QStringList& names, const Report& report)
{
    QList<Measure> measures = measuresOf(report);
    measures.removeIf([&](const Measure& measure) { return !names.contains(measure.name); });
    std::ranges::stable_sort(measures, {},
                             [&](const Measure& measure) { return names.indexOf(measure.name); });
    return measures;
}

} // namespace hpcdeck::report
