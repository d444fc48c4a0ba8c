#include "models/actions/report_task.h"

#include "models/actions/launch.h"
#include "models/report/formats.h"
#include <QRegularExpression>

namespace hpcdeck::actions {
namespace {

report::Request requestForReport(const FormValues& values, const QString& cluster)
{
    static const QRegularExpression month(R"(\A(\d{4}-\d\d?|(this|last) month)\z)",
                                          QRegularExpression::CaseInsensitiveOption);
    report::Request request{values["all"].isEmpty() ? QStringList(cluster) : QStringList()};
    const bool isMonth = values["end"].isEmpty() && values["start"].contains(month);
    (isMonth ? request.month : request.since) = values["start"];
    request.until = values["end"];
    return request;
}

// The form has one field for a month and for a start.
report::Report periodsIn(const report::Request& request)
{
    try {
        return report::emptyReport(request);
    } catch (const Error& error) {
        throw Error::input(error.summary(), error.why(), error.advice(),
                           error.field() == u"until" ? "end" : "start");
    }
}

} // namespace

tasks::Task* writeReport(fleet::Fleet& fleet, const QString& name)
{
    const QString month = QDate::currentDate().addMonths(-1).toString("yyyy-MM");
    const QList<FormField> fields{
        {.name = "start",
         .label = "Month, or start",
         .help = "A month, this month, last month, or a start such as 2027-03-15 or 90d.",
         .value = month,
         .required = true},
        {.name = "end",
         .label = "End",
         .help = "Leave it empty for that month, or for the time from the start until now."},
        {.name = "all",
         .label = "All clusters",
         .help = "With those that have been destroyed.",
         .kind = FormField::Kind::Switch},
        {.name = "file",
         .label = "File",
         .help = "A page that prints well if it ends in .html, or a table if it ends in .csv.",
         .kind = FormField::Kind::NewFile,
         .value = "~/report-" + name + ".html",
         .required = true}};
    const auto check = [name](const FormValues& values) {
        const report::Report empty = periodsIn(requestForReport(values, name));
        report::requireReportFile(values["file"]);
        return FormImpact{{"It reports " + empty.title + ", beside " + empty.titleBefore + '.'}};
    };
    return launchForm(fleet, name, {}, {.title = "Write a report", .form = {fields, check}},
                      [name](const Answer& filled, Services& services, Progress& progress) {
                          const QString path = typedPath(filled.values["file"]);
                          const report::Report written = report::writeReport(
                              requestForReport(filled.values, name), path, services, progress);
                          if (written.failure) {
                              progress.warn(written.failure->sentence());
                          }
                          return Result{"The report of " + written.title + " is in " + path + '.'};
                      });
}

} // namespace hpcdeck::actions
