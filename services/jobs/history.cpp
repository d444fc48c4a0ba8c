#include "services/jobs/history.h"

#include "services/core/text.h"
#include "services/jobs/catch_up.h"
#include "services/slurm/host_list.h"
#include "services/slurm/runs/field_reader.h"
#include "services/slurm/runs/remembered.h"
#include "services/slurm/runs/sacct.h"
#include "services/slurm/values.h"

namespace hpcdeck::jobs {
namespace {

using slurm::Run;

QList<Run> unfinishedInDatabase(qint64 time, const Reader& reader)
{
    const QByteArray separator = slurm::newSeparator();
    const slurm::Parts parts =
        reader.ask(slurm::sacctPart("runs", slurm::runningAt(time) + slurm::runFormat(separator)));
    if (parts["runs"].status != 0) {
        throw slurm::databaseFailure(parts["runs"]);
    }
    return slurm::parseRuns(parts["runs"].out, separator);
}

QList<Run> unfinishedOnController(const Reader& reader)
{
    const QByteArray separator = slurm::newSeparator();
    const slurm::Parts parts = reader.ask(slurm::rememberedPart("runs", {"-t", "R,S"}, separator));
    if (parts["runs"].status != 0) {
        throw parts["runs"].failure();
    }
    QList<Run> runs;
    for (const slurm::Remembered& job : slurm::parseRemembered(parts["runs"].out, separator)) {
        runs << job.run;
    }
    return runs;
}

Run foldOf(const QList<const Run*>& tasks)
{
    const auto isShorter = [](const Run* a, const Run* b) { return a->elapsed < b->elapsed; };
    Run fold = **std::max_element(tasks.begin(), tasks.end(), isShorter);
    fold.id = fold.arrayId();
    fold.exit = {};
    QSet<QString> nodeLists;
    for (const Run* task : tasks) {
        fold.tasksByState[task->state] += slurm::tasksInJobId(task->id);
        fold.start = task->start > 0 && task->start < fold.start ? task->start : fold.start;
        fold.end = std::max(fold.end, task->end);
        nodeLists << task->nodeList;
    }
    QStringList nodes;
    for (const QString& list : std::as_const(nodeLists)) {
        nodes << slurm::hostsIn(list);
    }
    nodes.removeDuplicates();
    fold.nodeList = slurm::foldHostList(nodes);
    fold.state = stateOfArray(fold.tasksByState);
    return fold;
}

} // namespace

QString History::caveat() const
{
    QStringList parts;
    if (failure) {
        parts << failure->summary() + " These are the jobs that hpcdeck knew of before.";
    }
    if (source.checked > 0 && !source.hasAccounting) {
        parts << "This cluster keeps no accounting, so these are only the jobs that its controller still "
                 "remembers, and those that hpcdeck saw end.";
    }
    if (source.isPartial) {
        parts << "Partial: Slurm shows this account only its own jobs.";
    }
    if (isCut && !runs.isEmpty()) {
        parts << "The period has more than " + grouped(mostRuns) + " jobs, so those before " +
                     localTime(QDateTime::fromSecsSinceEpoch(runs.last().end)) + " are left out.";
    }
    return parts.join(' ');
}

History readHistory(const store::Span& period, const Reader& reader)
{
    const store::EndedJobs& stored = reader.with.endedJobs;
    const QString& name = reader.cluster.name;
    History history{.now = QDateTime::currentSecsSinceEpoch()};
    try {
        if (reader.slurm != nullptr) {
            history.now = catchUp(period, reader);
        }
    } catch (const Error& error) {
        reader.progress.throwIfCancelled();
        history.failure = error;
    }

    history.source = stored.source(name);
    history.isCut = stored.count(name, period) > mostRuns;
    history.runs = stored.runs(name, period, mostRuns);
    stored.trim(name);
    return history;
}

void addUnfinished(History& history, const store::Span& period, const Reader& reader)
{
    if (reader.slurm == nullptr || history.failure) {
        return;
    }
    const qint64 end = std::min(period.until, history.now);
    QList<Run> unfinished;
    try {
        if (history.source.hasAccounting) {
            unfinished = unfinishedInDatabase(end, reader);
        } else {
            unfinished = unfinishedOnController(reader);
            unfinished << reader.with.endedJobs.runs(reader.cluster.name, {end + 1, history.now}, mostRuns);
        }
    } catch (const Error& error) {
        reader.progress.throwIfCancelled();
        history.failure = error;
    }
    QSet<QString> known;
    for (const Run& run : std::as_const(history.runs)) {
        if (run.end >= end) {
            known << run.key();
        }
    }
    unfinished.removeIf([&](const Run& run) { return run.start > end || known.contains(run.key()); });
    history.runs << unfinished;
}

QString stateOfArray(const QMap<QString, qint64>& tasksByState)
{
    const auto weightOf = [&](const QString& state) {
        return std::pair(Run{.state = state}.hasFailed(), tasksByState[state]);
    };
    const QStringList states = tasksByState.keys();
    return *std::max_element(states.begin(), states.end(),
                             [&](const QString& a, const QString& b) { return weightOf(a) < weightOf(b); });
}

QList<Run> foldArrays(QList<Run> runs)
{
    QHash<std::pair<QString, qint64>, QList<const Run*>> arrays;
    for (const Run& run : runs) {
        if (const QString id = run.arrayId(); !id.isEmpty()) {
            arrays[{id, run.submitted}] << &run;
        }
    }

    // An array takes the place of its latest task.
    for (const QList<const Run*>& tasks : std::as_const(arrays)) {
        if (tasks.size() == 1 && !tasks.first()->id.contains('[')) {
            continue;
        }
        Run fold = foldOf(tasks);
        for (const Run* task : tasks) {
            runs[task - runs.constData()].id.clear();
        }
        runs[tasks.first() - runs.constData()] = std::move(fold);
    }
    runs.removeIf([](const Run& run) { return run.id.isEmpty(); });
    return runs;
}

} // namespace hpcdeck::jobs
