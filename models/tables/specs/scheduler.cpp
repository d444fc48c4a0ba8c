#include "models/tables/columns.h"
#include "models/tables/registry.h"
#include "services/slurm/queries/statistics.h"

namespace hpcdeck::tables {
namespace {

struct SchedulerFigure {
    QString name;
    QString part;
    QString title;
    const char* source; // As Statistics calls it.
    qint64 value = 0;

    bool isTime() const { return name.endsWith("_microseconds"); }
};

const QList<SchedulerFigure>& schedulerFigures()
{
    static const QList<SchedulerFigure> all{
        {"threads", "Controller", "Requests being served", "Server thread count"},
        {"agent_queue", "Controller", "Messages queued for nodes", "Agent queue size"},
        {"accounting_queue", "Controller", "Records queued for slurmdbd", "DBD Agent queue size"},
        {"main_last_microseconds", "Scheduler", "Last cycle", "main: Last cycle"},
        {"main_mean_microseconds", "Scheduler", "Mean cycle", "main: Mean cycle"},
        {"main_longest_microseconds", "Scheduler", "Longest cycle", "main: Max cycle"},
        {"main_cycles", "Scheduler", "Cycles", "main: Total cycles"},
        {"main_depth", "Scheduler", "Jobs considered per cycle, on average", "main: Mean depth cycle"},
        {"main_queue", "Scheduler", "Jobs in its queue", "main: Last queue length"},
        {"backfill_last_microseconds", "Backfill", "Last cycle", "backfill: Last cycle"},
        {"backfill_mean_microseconds", "Backfill", "Mean cycle", "backfill: Mean cycle"},
        {"backfill_longest_microseconds", "Backfill", "Longest cycle", "backfill: Max cycle"},
        {"backfill_cycles", "Backfill", "Cycles", "backfill: Total cycles"},
        {"backfill_depth", "Backfill", "Jobs considered in the last cycle", "backfill: Last depth cycle"},
        {"backfill_queue", "Backfill", "Jobs in its queue", "backfill: Last queue length"},
        {"backfill_started", "Backfill", "Jobs that it has started",
         "backfill: Total backfilled jobs (since last stats cycle start)"},
        {"submitted", "Jobs", "Submitted", "Jobs submitted"},
        {"started", "Jobs", "Started", "Jobs started"},
        {"completed", "Jobs", "Completed", "Jobs completed"},
        {"cancelled", "Jobs", "Cancelled", "Jobs canceled"},
        {"failed", "Jobs", "Failed through a fault of a node or of Slurm", "Jobs failed"},
    };
    return all;
}

Cell figureCell(const SchedulerFigure& figure)
{
    Cell cell = Cell::number(figure.value);
    const double milliseconds = static_cast<double>(figure.value) / 1000;
    if (!figure.isTime()) {
        cell.forPeople = grouped(figure.value);
    } else {
        cell.text = milliseconds < 1000 ? QString::number(milliseconds, 'f', 1) + " ms"
                                        : QString::number(milliseconds / 1000, 'f', 1) + " s";
    }
    return cell;
}

SharedTable schedulerTable(const slurm::SharedSnapshot& snapshot)
{
    QList<SchedulerFigure> rows;
    for (const slurm::queries::Statistics& statistics : snapshot->rows(slurm::queries::statistics())) {
        for (SchedulerFigure figure : schedulerFigures()) {
            figure.value = statistics[figure.source];
            if (statistics.figures.contains(figure.source)) {
                rows << figure;
            }
        }
    }
    auto shape = shapeOf<SchedulerFigure>({
        textField("part", "Part", &SchedulerFigure::part),
        {"name", "Figure", [](const SchedulerFigure& row) { return Cell{row.title}; },
         [](const SchedulerFigure& row) { return QJsonValue(row.name); }},
        {"value", "Value", figureCell, [](const SchedulerFigure& row) { return QJsonValue(row.value); }},
    });
    shape.key = &SchedulerFigure::name;
    return makeTable(rows, shape);
}

} // namespace

TableSpec schedulerSpec()
{
    return {
        .name = "scheduler",
        .noun = "figure",
        .summary = "The scheduler's cycles and backfill, since midnight UTC",
        .filterExample = "part:backfill",
        .whenEmpty = "The controller has no figures yet.",
        .queries = {&slurm::queries::statistics()},
        .fromSnapshot = schedulerTable,
    };
}

} // namespace hpcdeck::tables
