#include "app/commands/command.h"
#include "models/report/formats.h"

namespace hpcdeck::commands {

void addReport(const Subcommand& root)
{
    const Subcommand command =
        root.add("report", "Write a period's use, cost, waiting, waste and downtime, as a page or a CSV file",
                 "report lab --month 2027-03 --out march.html");
    const QStringList& names = command.texts("[NAME]", "The clusters, which may have been destroyed since");
    const bool& all = command.flag("--all", "Every cluster, with those that have been destroyed");
    const QString& month =
        command.text("--month", "Such as 2027-03, this or last. By default the last month");
    const QString& since = command.text("--since", "In place of a month: a start such as 2027-01-01 or 90d");
    const QString& until = command.text("--until", "The end of that period. By default now");
    const QString& file = command.text("--out", "The file, whose name ends in .html or .csv");
    command.reports().asks().runs([&](Context& context) {
        if (names.isEmpty() != all) {
            throw Error::input("Name the clusters, or give --all.", {}, "Give just one of the two.");
        }
        if (file.isEmpty() && !context.json && !context.csv) {
            throw Error::input("The report needs a file.", {},
                               "Give --out report.html, or --json or --csv to print it.");
        }
        const report::Request request{names, month, since, until};
        const report::Report made =
            file.isEmpty() ? report::makeReport(request, context.services(), context.console)
                           : report::writeReport(request, file, context.services(), context.console);
        if (context.json) {
            context.print(report::toJsonObject(made));
        } else if (context.csv) {
            context.print(report::toCsv(made));
        }
        for (const QString& note : made.notes) {
            context.console.warn(note);
        }
        if (!file.isEmpty()) {
            Console::say("The report of " + made.title + " is in " + file + '.');
        }
        if (made.failure) {
            made.failure->raise();
        }
        return Done;
    });
}

} // namespace hpcdeck::commands
