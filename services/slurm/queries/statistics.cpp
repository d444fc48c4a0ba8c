#include "services/slurm/queries/statistics.h"

#include "services/slurm/values.h"

namespace hpcdeck::slurm::queries {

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
