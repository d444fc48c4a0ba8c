#include "models/report/chart.h"
#include "models/report/formats.h"
#include "services/core/files.h"
#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/jobs/period.h"

namespace hpcdeck::report {
namespace {

QString escaped(const QString& text)
{
    return printable(text).toHtmlEscaped();
}

QString element(const QString& tag, const QString& text, const QString& kind = {})
{
    return '<' + tag + (kind.isEmpty() ? QString() : " class=\"" + kind + '"') + '>' + escaped(text) + "</" +
           tag + ">\n";
}

// Without those that say nothing here, such as GPU hours where there are no GPUs.
QList<Measure> tellingMeasures(const QStringList& names, const Report& report)
{
    QList<Measure> measures = measuresCalled(names, report);
    measures.removeIf([&](const Measure& measure) {
        const auto has = [&](const Figures& figures) {
            const std::optional<double> value = measure.of(figures);
            return value && (*value > 0 || measure.name != u"gpu_hours");
        };
        return measure.name != u"total_cpu_hours" && !has(report.total.now) && !has(report.total.before);
    });
    return measures;
}

// "+12%", or for a percentage "+3 points". Part of a month is not set against a whole one.
QString changeOf(const Measure& measure, const Report& report)
{
    const std::optional<double> now = measure.of(report.total.now);
    const std::optional<double> before = measure.of(report.total.before);
    const bool isPercent = measure.unit == Measure::Unit::Percent;
    if (!report.isComplete || !now || !before || (*before == 0 && !isPercent)) {
        return {};
    }
    const qint64 change = std::llround(isPercent ? *now - *before : 100 * (*now / *before - 1));
    if (change == 0) {
        return "no change";
    }
    return (change > 0 ? "+" : "−") +
           (isPercent ? counted(std::abs(change), "point") : grouped(std::abs(change)) + '%');
}

QString tiles(const Report& report)
{
    QString html = "<div class=\"tiles\">";
    for (const Measure& measure : tellingMeasures(
             {"cpu_use_percent", "cpu_hours", "gpu_hours", "cost", "jobs", "median_wait_seconds"}, report)) {
        html += "<div>" + element("span", measure.title) + element("b", measure.textOf(report.total.now)) +
                element("small", measure.textOf(report.total.before) + " before") + "</div>";
    }
    return html + "</div>";
}

QString charts(const Report& report)
{
    QString html;
    const Measure capacity = measuresCalled({"capacity_cpu_hours"}, report).first();
    for (const Measure& measure :
         report.days.isEmpty() ? QList<Measure>()
                               : tellingMeasures({"cpu_hours", "gpu_hours", "median_wait_seconds"}, report)) {
        const bool hasCeiling = measure.name == u"cpu_hours" && capacity.of(report.total.now);
        const QString unit = measure.unit == Measure::Unit::Seconds ? ", in minutes" : "";
        html += "<section>" + element("h2", measure.title + " by day" + unit) + "<p class=\"legend\">" +
                element("span", report.title, "now") +
                (hasCeiling ? element("span", "Capacity", "ceiling") : QString()) +
                element("span", report.titleBefore, "before") + "</p>" +
                chartOfDays(report, measure, hasCeiling ? &capacity : nullptr) + "</section>";
    }
    return html;
}

QString summary(const Report& report)
{
    QStringList names;
    std::ranges::transform(measuresOf(report), std::back_inserter(names), &Measure::name);
    names.removeAll("total_cpu_hours");
    QString html = "<section>" + element("h2", "Use, waiting, waste, failures and downtime") +
                   "<table><thead><tr><th></th>" + element("th", report.title) +
                   element("th", report.titleBefore) + element("th", report.isComplete ? "Change" : "") +
                   "</tr></thead><tbody>";
    for (const Measure& measure : tellingMeasures(names, report)) {
        html += "<tr>" + element("th", measure.title) + element("td", measure.textOf(report.total.now)) +
                element("td", measure.textOf(report.total.before), "muted") +
                element("td", changeOf(measure, report)) + "</tr>";
    }
    return html + "</tbody></table></section>";
}

QString cellOf(const Measure& measure, const Row& row)
{
    return "<td>" + escaped(measure.textOf(row.now)) + element("small", measure.textOf(row.before)) + "</td>";
}

QString breakdown(const QString& kind, const QList<Row>& rows, const QStringList& names, const Report& report)
{
    if (rows.isEmpty()) {
        return {};
    }
    const QList<Measure> measures = tellingMeasures(names, report);
    QString html = element("h2", "By " + kind.toLower()) + "<table><thead><tr>" + element("th", kind) +
                   element("th", "Share of CPU hours", "share");
    for (const Measure& measure : measures) {
        html += element("th", measure.title);
    }
    html += "</tr></thead><tbody>";
    const auto line = [&](const Row& row, const QString& share,
                          const std::function<bool(const Measure&)>& has) {
        QString cells;
        for (const Measure& measure : measures) {
            cells += has(measure) ? cellOf(measure, row) : "<td></td>";
        }
        return element("th", row.name) + "<td class=\"share\">" + share + "</td>" + cells + "</tr>";
    };
    for (const Row& row : rows) {
        const double percent = 100 * row.now.use.cpuSeconds / std::max(report.total.now.use.cpuSeconds, 1.0);
        const QString share = QString(R"(<i style="width:%1%"></i>%2%)")
                                  .arg(percent * 0.7, 0, 'f', 1)
                                  .arg(std::llround(percent));
        html += "<tr>" + line(row, share, [](const Measure&) { return true; });
    }
    if (kind != u"Cluster" && std::ranges::count(measures, Measure::Unit::Money, &Measure::unit) > 0) {
        html += "<tr>" + line(report.overhead, {},
                              [](const Measure& measure) { return measure.unit == Measure::Unit::Money; });
    }
    const auto hasSum = [](const Measure& measure) { return measure.name != u"total_cpu_hours"; };
    return html + "<tr class=\"total\">" + line(report.total, {}, hasSum) + "</tbody></table>";
}

} // namespace

QByteArray toHtml(const Report& report)
{
    QStringList names;
    std::ranges::transform(report.clusters, std::back_inserter(names), &Row::name);
    const QString title =
        (names.size() == 1 ? names.first() : counted(names.size(), "cluster")) + ": " + report.title;

    QString body = element("h1", title);
    body += element(
        "p", jobs::periodInWords(report.period) + " Grey figures are those of " + report.titleBefore + '.',
        "muted");
    if (!report.notes.isEmpty()) {
        body += "<ul class=\"notes\">";
        for (const QString& note : std::as_const(report.notes)) {
            body += element("li", prose(note));
        }
        body += "</ul>";
    }
    body += tiles(report) + charts(report) + summary(report);
    if (report.clusters.size() > 1) {
        body += breakdown("Cluster", report.clusters,
                          {"cpu_hours", "cpu_use_percent", "gpu_hours", "cost", "jobs", "median_wait_seconds",
                           "down_percent"},
                          report);
    }
    const QStringList ofJobs{"gpu_hours",           "cost",           "jobs",
                             "median_wait_seconds", "idle_cpu_hours", "failed_jobs"};
    const bool hasTree = std::ranges::any_of(
        report.accounts, [](const Row& row) { return row.now.use.totalCpuSeconds > row.now.use.cpuSeconds; });
    body += breakdown("Account", report.accounts,
                      QStringList{"cpu_hours", hasTree ? "total_cpu_hours" : ""} + ofJobs, report);
    body += breakdown("User", report.users, QStringList("cpu_hours") + ofJobs, report);

    const QString made = zonedTime(QDateTime::currentDateTimeUtc());
    return readText(":/report/page.html").arg(escaped(title), body, escaped(made)).toUtf8();
}

} // namespace hpcdeck::report
