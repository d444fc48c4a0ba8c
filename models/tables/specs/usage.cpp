#include "models/actions/report_task.h"
#include "models/tables/columns.h"
#include "models/tables/registry.h"
#include "models/tables/run_cells.h"
#include "models/tables/specs/period.h"
#include "services/jobs/story.h"
#include "services/jobs/usage_report.h"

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

SharedTable usageTable(const jobs::UsageReport& report, const Options& options)
{
    const double allCpuSeconds = report.sums.all.cpuSeconds;
    const QString by = options["by"];
    const auto shareOfAll = [allCpuSeconds](const Use& use) {
        return allCpuSeconds > 0 ? std::optional(use.cpuSeconds / allCpuSeconds) : std::nullopt;
    };
    QList<Field<Use>> fields{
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
    };
    if (by == u"account") {
        fields << hoursField("total_cpu_hours", "With sub-accounts", &Use::totalCpuSeconds)
               << hoursField("total_gpu_hours", "GPU hours with sub-accounts", &Use::totalGpuSeconds)
               << textField("parent", "In", &Use::parent);
    }
    auto shape = shapeOf(fields);
    // An export then says what it is about.
    shape.json = [ofFields = shape.json](const Use& use) {
        QJsonObject json = ofFields(use);
        json["since"] = orNull(timeAt(use.span.from));
        json["until"] = orNull(timeAt(use.span.until));
        return json;
    };
    const QStringList rare{"Longest wait", "GPU hours with sub-accounts", "In"};
    for (RowTable<Use>::Column& column : shape.columns) {
        column.appears = rare.contains(column.title) ? Appears::OnRequest : column.appears;
    }
    const slurm::queries::Parents parents =
        by == u"account" ? report.history.parents() : slurm::queries::Parents();
    shape.facets = {
        {by, [parents](const Use& use) { return slurm::queries::withAccountsAbove(use.name, parents); }}};
    shape.columns.first().cell = [](const Use& use) {
        return Cell{.text = use.name, .forPeople = use.name.isEmpty() ? "(none)" : QString()};
    };
    shape.links = [by, options](const Use& use) {
        Link link{.title = "Show those jobs",
                  .view = "history",
                  .filter = by + ":\"" + use.name + '"',
                  .column = capitalised(by),
                  .options = {{"since", options["since"]}, {"until", options["until"]}}};
        if (by == "day") {
            link.filter.clear();
            link.options = {
                {"since", use.name},
                {"until", QDate::fromString(use.name, Qt::ISODate).addDays(1).toString(Qt::ISODate)}};
        }
        return use.name.isEmpty() ? QList<Link>() : QList{link};
    };
    return makeTable(report.sums.rows, shape);
}

jobs::Stretch stretchOfCharts(const store::Span& period)
{
    const qint64 days = (period.until - period.from) / 86'400;
    return days < 3 ? jobs::Stretch::Hour : days < 100 ? jobs::Stretch::Day : jobs::Stretch::Week;
}

QList<details::Bars> usageCharts(const jobs::UsageSums& sums, jobs::Stretch stretch)
{
    const Use& all = sums.all;
    const auto waitText = [](double seconds) { return jobs::spanInWords(std::llround(seconds)); };
    const QString idle = all.cpuShare() ? ", " + hoursText(all.idleCpuSeconds) + " idle" : QString();

    details::Bars cpus{"CPU hours",
                       hoursText(all.cpuSeconds) + " in all" + idle,
                       all.cpuShare() ? "idle" : "",
                       {},
                       hoursText};
    details::Bars gpus{"GPU hours", hoursText(all.gpuSeconds) + " in all", {}, {}, hoursText};
    details::Bars waits{"Median wait",
                        jobs::spanInWords(all.wait(0.5).value_or(0)) + " over " + counted(all.starts, "job"),
                        {},
                        {},
                        waitText};
    for (const Use& use : sums.overTime) {
        const QString label = timeAt(use.span.from)
                                  .toLocalTime()
                                  .toString(stretch == jobs::Stretch::Hour ? "MMM d HH:00" : "MMM d");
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
    const store::Span period = periodIn(options);
    const jobs::Stretch stretch = stretchOfCharts(period);
    const jobs::UsageReport report = jobs::readUsage({period, keys.value(options["by"]), stretch}, reader);
    return {usageTable(report, options), report.caveat(), report.history.failure,
            report.sums.all.jobs > 0 ? usageCharts(report.sums, stretch) : QList<details::Bars>(),
            jobs::periodInWords(period)};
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
        .tasks = {{"report", "Write a month's report, as a page or a CSV file", "R",
                   [](fleet::Fleet& fleet, const QString& cluster, const QStringList&) {
                       return actions::writeReport(fleet, cluster);
                   },
                   RowTask::Rows::None}},
    };
}

} // namespace hpcdeck::tables
