#include "services/jobs/usage.h"
#include "models/tables/columns.h"
#include "models/tables/registry.h"
#include "models/tables/run_cells.h"
#include "models/tables/specs/period.h"
#include "services/jobs/history.h"
#include "services/jobs/story.h"

#include <cmath>

namespace hpcdeck::tables {
namespace {

using jobs::Use;
using slurm::Run;

constexpr double secondsInHour = 3600;

// With fewer decimals as it grows: "0.02", "3.5", "1,204".
QString hoursText(double seconds)
{
    const double hours = seconds / secondsInHour;
    const int decimals = hours == 0 || hours >= 100 ? 0 : hours >= 1 ? 1 : 2;
    return QLocale(QLocale::English).toString(hours, 'f', decimals);
}

// Four decimals keep each second.
QJsonValue inFourDecimals(std::optional<double> value)
{
    return value ? QJsonValue(std::round(*value * 10'000) / 10'000) : QJsonValue();
}

Field<Use> hoursField(const QString& name, const QString& title, double Use::*seconds,
                      bool needsMeasuring = false)
{
    const auto isKnown = [needsMeasuring](const Use& use) { return !needsMeasuring || use.cpuShare(); };
    const auto cell = [=](const Use& use) {
        const double hours = use.*seconds / secondsInHour;
        return isKnown(use) ? Cell{.text = QString::number(hours, 'f', 2),
                                   .order = hours,
                                   .forPeople = hoursText(use.*seconds)}
                            : Cell::none();
    };
    return {name, title, cell, [=](const Use& use) {
                return isKnown(use) ? inFourDecimals(use.*seconds / secondsInHour) : QJsonValue();
            }};
}

Field<Use> shareField(const QString& name, const QString& title,
                      const std::function<std::optional<double>(const Use&)>& share)
{
    return {name, title, [share](const Use& use) { return percentCell(share(use)); },
            [share](const Use& use) { return inFourDecimals(share(use)); }};
}

Field<Use> waitField(const QString& name, const QString& title, double quantile)
{
    return {name, title, [quantile](const Use& use) { return spanCell(use.wait(quantile)); },
            [quantile](const Use& use) { return orNull(use.wait(quantile)); }};
}

SharedTable usageTable(QList<Use> rows, double allCpuSeconds, const Options& options)
{
    const QString by = options["by"];
    const auto shareOfAll = [allCpuSeconds](const Use& use) {
        return allCpuSeconds > 0 ? std::optional(use.cpuSeconds / allCpuSeconds) : std::nullopt;
    };
    auto shape = shapeOf<Use>({
        textField("name", capitalised(by), &Use::name),
        countField("jobs", "Jobs", &Use::jobs),
        hoursField("cpu_hours", "CPU hours", &Use::cpuSeconds),
        shareField("share", "Share", shareOfAll),
        hoursField("gpu_hours", "GPU hours", &Use::gpuSeconds),
        waitField("median_wait_seconds", "Median wait", 0.5),
        waitField("longest_wait_seconds", "Longest wait", 1),
        shareField("cpu_use", "CPU use", &Use::cpuShare),
        shareField("memory_use", "Memory use", &Use::memoryShare),
        hoursField("idle_cpu_hours", "Idle hours", &Use::idleCpuSeconds, true),
        hoursField("failed_cpu_hours", "Failed hours", &Use::failedCpuSeconds),
    });
    for (RowTable<Use>::Column& column : shape.columns) {
        column.appears = column.title == "Longest wait" ? Appears::OnRequest : column.appears;
    }
    shape.facets = {{by, [](const Use& use) { return QStringList(use.name); }}};
    shape.columns.first().cell = [](const Use& use) {
        return Cell{.text = use.name, .forPeople = use.name.isEmpty() ? "(none)" : QString()};
    };
    shape.links = [by, options](const Use& use) {
        Link link{.title = "Show those jobs",
                  .view = "history",
                  .filter = by + ":\"" + use.name + '"',
                  .column = 0,
                  .options = {{"since", options["since"]}, {"until", options["until"]}}};
        if (by == "day") {
            link.filter.clear();
            link.options = {
                {"since", use.name},
                {"until", QDate::fromString(use.name, Qt::ISODate).addDays(1).toString(Qt::ISODate)}};
        }
        return use.name.isEmpty() ? QList<Link>() : QList{link};
    };
    return makeTable(std::move(rows), shape);
}

QList<details::Bars> usageCharts(const QList<Run>& runs, const store::Span& period, const Use& all)
{
    const qint64 days = (period.until - period.from) / 86'400;
    const auto stretch = days < 3     ? jobs::Stretch::Hour
                         : days < 100 ? jobs::Stretch::Day
                                      : jobs::Stretch::Week;
    const auto waitText = [](double seconds) { return jobs::spanInWords(std::llround(seconds)); };
    const QString idle = all.cpuShare() ? ", " + hoursText(all.idleCpuSeconds) + " idle" : QString();

    details::Bars cpus{"CPU hours",
                       hoursText(all.cpuSeconds) + " in all" + idle,
                       all.cpuShare() ? "idle" : "",
                       {},
                       hoursText};
    details::Bars gpus{"GPU hours", hoursText(all.gpuSeconds) + " in all", {}, {}, hoursText};
    details::Bars waits{"Median wait",
                        jobs::spanInWords(all.wait(0.5).value_or(0)) + " over " +
                            counted(all.waits.size(), "job"),
                        {},
                        {},
                        waitText};
    for (const Use& use : jobs::useOverTime(stretch, runs, period)) {
        const QString label =
            timeAt(use.from).toLocalTime().toString(stretch == jobs::Stretch::Hour ? "MMM d HH:00" : "MMM d");
        cpus.bars.append({label, use.cpuSeconds, use.idleCpuSeconds});
        gpus.bars.append({label, use.gpuSeconds});
        waits.bars.append({label, static_cast<double>(use.wait(0.5).value_or(0))});
    }
    return all.gpuSeconds > 0 ? QList{cpus, gpus, waits} : QList{cpus, waits};
}

Fetched fetchUsage(const Options& options, const jobs::Reader& reader)
{
    static const QHash<QString, QString Run::*> keys{
        {"user", &Run::user}, {"account", &Run::account}, {"partition", &Run::partition}};
    store::Span period = periodIn(options);
    jobs::History history = jobs::readHistory(period, reader);
    period.until = std::min(period.until, history.now);
    jobs::addUnfinished(history, period, reader);

    const Use all = jobs::useOfAll(history.runs, period);
    const QList<Use> rows = keys.contains(options["by"])
                                ? jobs::useBy(keys[options["by"]], history.runs, period)
                                : jobs::useOverTime(jobs::Stretch::Day, history.runs, period);
    return {usageTable(rows, all.cpuSeconds, options), history.caveat(), history.failure,
            all.jobs > 0 ? usageCharts(history.runs, period, all) : QList<details::Bars>()};
}

} // namespace

TableSpec usageSpec()
{
    const TableOption by{"by", "By", "What each row is about", "B", {"user", "account", "partition", "day"}};
    return {
        .name = "usage",
        .noun = "row",
        .summary = "The CPU and GPU hours of a period, with waiting times and waste",
        .group = Group::Jobs,
        .filterExample = "ada",
        .whenEmpty = "No job has run in this period.",
        .fetch = fetchUsage,
        .options = periodOptions("7d") << by,
    };
}

} // namespace hpcdeck::tables
