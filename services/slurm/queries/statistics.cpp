#include "services/slurm/queries/statistics.h"

#include "services/core/error.h"
#include "services/slurm/values.h"

#include <QRegularExpression>

namespace hpcdeck::slurm::queries {
namespace {

// One part of sdiag's report has a line for each user:
//     ada   ( 1000) count:7   ave_time:134   total_time:940
QList<UserRequests> parseRequests(const Reply& reply)
{
    static const QString heading = "\nRemote Procedure Call statistics by user\n";
    static const QRegularExpression line(
        R"(\A\s*(.+?)\s*\(\s*\d+\) count:(\d+)\s+ave_time:\d+\s+total_time:(\d+))");
    const QString report = QString::fromUtf8(reply.text);
    const auto unreadable = [](const QString& why) {
        return Error("Slurm's answer cannot be read.", why,
                     "Run `sdiag` on the cluster to see what it prints.");
    };
    if (!report.contains(heading)) {
        throw unreadable("It has no requests by user.");
    }

    QList<UserRequests> users;
    for (const QString& text : report.section(heading, 1).split('\n')) {
        if (text.isEmpty()) {
            break;
        }
        const QRegularExpressionMatch match = line.match(text);
        if (!match.hasMatch()) {
            throw unreadable("A user's line is cut off or garbled.");
        }
        const double microseconds = match.captured(3).toDouble();
        users << UserRequests{match.captured(1), match.captured(2).toLongLong(), microseconds / 1e6};
    }
    return users;
}

} // namespace

qint64 Statistics::activity() const
{
    qint64 sum = 0;
    for (const char* name :
         {"Jobs submitted", "Jobs started", "Jobs completed", "Jobs canceled", "Jobs failed"}) {
        sum += figures.value(name);
    }
    return sum;
}

//     sdiag output at Tue Dec 29 08:50:01 2026 (1798534201)
//     DBD Agent queue size: 0
//     Main schedule statistics (microseconds):
//         Last cycle:   42
Statistics parseStatistics(QByteArrayView report)
{
    Statistics statistics{.users = parseRequests({report})};
    QByteArray scheduler;
    const QByteArray text = report.first(report.indexOf("\nRemote Procedure Call")).toByteArray();
    for (const QByteArray& line : text.split('\n')) {
        const qsizetype colon = line.lastIndexOf(':');
        if (line.startsWith("sdiag output at")) {
            statistics.time =
                line.mid(line.lastIndexOf('(') + 1).chopped(line.endsWith(')') ? 1 : 0).toUInt();
        } else if (line.startsWith("Main sched")) {
            scheduler = "main: ";
        } else if (line.startsWith("Backfill")) {
            scheduler = "backfill: ";
        } else if (const auto value = numberOf<qint64>(viewOf(line.mid(colon + 1).trimmed()))) {
            statistics.figures.insert(scheduler + line.left(colon).trimmed(), *value);
        }
    }
    return statistics;
}

const QueryOf<Statistics>& statistics()
{
    static const QueryOf<Statistics> query(
        {.name = "statistics",
         .program = "sdiag",
         .pace = std::chrono::seconds(5),
         .restingPace = std::chrono::seconds(150)},
        [](const Reply& reply) { return QList{parseStatistics(reply.text)}; });
    return query;
}

} // namespace hpcdeck::slurm::queries
