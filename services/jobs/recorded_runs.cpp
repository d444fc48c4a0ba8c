#include "services/jobs/recorded_runs.h"

#include "services/slurm/runs/field_reader.h"
#include "services/slurm/runs/remembered.h"
#include "services/slurm/runs/sacct.h"

namespace hpcdeck::jobs {

RecordedRuns askForRuns(const QStringList& options, const Reader& reader, bool keepSteps)
{
    const QByteArray separator = slurm::newSeparator();
    const slurm::Parts parts = reader.ask("part version sacct -V\n" +
                                          slurm::sacctPart("runs", options + slurm::runFormat(separator)));
    RecordedRuns recorded{.sacct = parts["runs"]};
    const QByteArrayView text = std::exchange(recorded.sacct.out, {});
    if (recorded.sacct.status == 0) {
        recorded.runs = slurm::parseRuns(text, separator, keepSteps);
        slurm::markCutExitCodes(recorded.runs, parts["version"].out);
    }
    return recorded;
}

QList<slurm::Run> requireRuns(const QStringList& options, const Reader& reader)
{
    RecordedRuns recorded = askForRuns(options, reader);
    if (recorded.sacct.status != 0) {
        throw slurm::databaseFailure(recorded.sacct);
    }
    return std::move(recorded.runs);
}

QList<QStringList> idListsOf(const QList<slurm::Run>& runs)
{
    constexpr qsizetype longestList = 2000;
    QList<QStringList> lists;
    for (const slurm::Run& run : runs) {
        if (lists.isEmpty() || lists.last().size() == longestList) {
            lists.emplace_back();
        }
        lists.last() << run.id;
    }
    return lists;
}

void addEarlierSteps(QList<slurm::Run>& runs, qint64 from, const Reader& reader)
{
    QList<slurm::Run> older;
    QHash<QString, slurm::Run*> byKey;
    store::Span span{from, from};
    for (slurm::Run& run : runs) {
        if (run.start > 0 && run.start <= from && run.end > 0) {
            older << run;
            byKey[run.key()] = &run;
            span = {std::min(span.from, run.start), std::max(span.until, run.end)};
        }
    }
    for (const QStringList& ids : idListsOf(older)) {
        for (const slurm::Run& whole :
             requireRuns(slurm::runsOfJobs(ids, span.from - 1, span.until + 1), reader)) {
            if (slurm::Run* run = byKey.value(whole.key())) {
                run->used = whole.used;
            }
        }
    }
}

void restoreExitCodes(QList<slurm::Run>& runs, const Reader& reader)
{
    const QByteArray separator = slurm::newSeparator();
    const slurm::Parts parts =
        reader.ask("(limit=3; " + slurm::rememberedPart("failed", {"-t", "FAILED"}, separator) + ')');
    if (parts["failed"].status != 0) {
        return;
    }
    QHash<std::pair<qint64, qint64>, int> codes;
    for (const slurm::Remembered& job : slurm::parseRemembered(parts["failed"].out, separator)) {
        codes[{job.run.number, job.run.end}] = job.run.exit.code;
    }
    for (slurm::Run& run : runs) {
        const int code = codes.value({run.number, run.end});
        if (run.exit.mayBeCut && code > 0 && code % slurm::Exit::cutOff == run.exit.code) {
            run.exit = {code};
        }
    }
}

} // namespace hpcdeck::jobs
