#include "models/report/formats.h"

#include "models/report/measures.h"
#include "models/tables/export.h"
#include "services/core/exports.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include <QDir>
#include <QJsonArray>

namespace hpcdeck::report {
namespace {

QString headingOf(const Measure& measure)
{
    switch (measure.unit) {
    case Measure::Unit::Money:
        return measure.title +
               (measure.currency.isEmpty()
                    ? QString()
                    : " (" + tables::csvField(measure.currency).remove('"').remove(',') + ')');
    case Measure::Unit::Seconds: return measure.title + " (seconds)";
    case Measure::Unit::Percent: return measure.title + " (%)";
    default: return measure.title;
    }
}

// Amounts in different currencies have no sum, so `cost` is then null.
QJsonObject jsonOfFigures(const Figures& figures, const QList<Measure>& measures)
{
    QJsonObject object;
    QJsonObject costs;
    for (const Measure& measure : measures) {
        if (measure.unit != Measure::Unit::Money) {
            object[measure.name] = measure.valueOf(figures);
        } else if (measure.of(figures)) {
            costs[measure.currency] = measure.valueOf(figures);
        }
    }
    object["costs"] = costs;
    object["cost"] = costs.size() == 1 ? costs.begin().value() : QJsonValue();
    object["currency"] = costs.size() == 1 ? orNull(costs.begin().key()) : QJsonValue();
    return object;
}

} // namespace

QByteArray toCsv(const Report& report)
{
    const QList<Measure> measures = measuresOf(report);
    QStringList headings{"Period", "Period before", "Kind", "Name"};
    for (const Measure& measure : measures) {
        headings << headingOf(measure) << headingOf(measure) + " in the period before";
    }
    QString text = headings.join(',') + "\r\n";
    const auto write = [&](const QString& kind, const QString& name, const Row& row) {
        QStringList cells;
        for (const QString& word : {report.title, report.titleBefore, kind, name}) {
            cells << tables::csvField(word);
        }
        for (const Measure& measure : measures) {
            const bool applies =
                kind != u"Note" && (kind != u"Overhead" || measure.unit == Measure::Unit::Money);
            for (const Figures& figures : {row.now, row.before}) {
                cells << (applies ? tables::csvField(measure.valueOf(figures)) : QString());
            }
        }
        text += cells.join(',') + "\r\n";
    };
    write("Total", "All clusters", report.total);
    for (const auto& [kind, rows] :
         {std::pair{"Cluster", &report.clusters}, {"Account", &report.accounts}, {"User", &report.users}}) {
        for (const Row& row : *rows) {
            write(kind, row.name, row);
        }
    }
    if (!report.total.now.costs.isEmpty() || !report.total.before.costs.isEmpty()) {
        write("Overhead", report.overhead.name, report.overhead);
    }
    for (const QString& note : report.notes) {
        write("Note", note, {});
    }
    return text.toUtf8();
}

QJsonObject toJsonObject(const Report& report)
{
    const QList<Measure> measures = measuresOf(report);
    const auto objectOf = [&](const Row& row) {
        QJsonObject object = jsonOfFigures(row.now, measures);
        object["name"] = row.name;
        object["before"] = jsonOfFigures(row.before, measures);
        return object;
    };
    const auto periodOf = [](const store::Span& span) {
        return QJsonObject{{"since", orNull(QDateTime::fromSecsSinceEpoch(span.from, Qt::UTC))},
                           {"until", orNull(QDateTime::fromSecsSinceEpoch(span.until, Qt::UTC))}};
    };
    QJsonObject json = objectOf(report.total);
    json.remove("name");
    json["period"] = periodOf(report.period);
    json["period_before"] = periodOf(report.before);
    json["notes"] = QJsonArray::fromStringList(report.notes);
    for (const auto& [name, rows] : {std::pair{"clusters", &report.clusters},
                                     {"accounts", &report.accounts},
                                     {"users", &report.users}}) {
        QJsonArray array;
        std::ranges::transform(*rows, std::back_inserter(array), objectOf);
        json[name] = array;
    }
    return json;
}

void requireReportFile(const QString& path)
{
    if (!QStringList{"html", "htm", "csv"}.contains(QFileInfo(path).suffix().toLower())) {
        throw Error::input("The name " + QFileInfo(path).fileName() + " ends in neither .html nor .csv.", {},
                           "Choose one of the two. For a PDF, print the page from a browser.", "file");
    }
}

Report writeReport(const Request& request, const QString& path, Services& services, Progress& progress)
{
    requireReportFile(path);
    emptyReport(request);
    requireWritable({path}, "file", progress);
    Report report = makeReport(request, services, progress);
    QFileInfo(path).absoluteDir().mkpath(".");
    writeFile(path, path.endsWith(".csv", Qt::CaseInsensitive) ? toCsv(report) : toHtml(report));
    return report;
}

} // namespace hpcdeck::report
