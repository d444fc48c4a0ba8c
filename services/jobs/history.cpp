#include "services/jobs/history.h"

#include "services/core/text.h"
#include "services/jobs/catch_up.h"
#include "services/jobs/stops.h"
#include "services/slurm/host_list.h"
#include "services/slurm/values.h"

#include <QSet>

namespace hpcdeck::jobs {
namespace {

using slurm::Run;

Run foldOf(const QList<const Run*>& tasks)
{
    const auto isShorter = [](const Run* a, const Run* b) { return a->elapsed < b->elapsed; };
    Run fold = **std::max_element(tasks.begin(), tasks.end(), isShorter);
    fold.id = fold.arrayId();
    fold.exit = {};
    QSet<QString> nodeLists;
    QSet<QString> counted;
    for (const Run* task : tasks) {
        if (!counted.contains(task->id)) {
            counted << task->id;
            fold.tasksByState[task->state] += slurm::tasksInJobId(task->id);
        }
        fold.taskRuns.push_back(*task);
        fold.submitted = std::min(fold.submitted, task->submitted);
        fold.eligible = std::min(fold.eligible, task->eligible);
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
    if (lacksAccountTree) {
        parts << "Slurm did not return its account hierarchy, so an account's total does not include its "
                 "sub-accounts.";
    }
    if (isCut && !runs.isEmpty()) {
        parts << "The period has more than " + grouped(mostRuns) + " jobs, so those before " +
                     localTime(QDateTime::fromSecsSinceEpoch(runs.last().end)) + " are left out.";
    }
    return parts.join(' ');
}

slurm::queries::Parents History::parents() const
{
    slurm::queries::Parents parents;
    for (auto it = source.parents.begin(); it != source.parents.end(); ++it) {
        parents[it.key()] = it.value().toString();
    }
    return parents;
}

History updateHistory(const store::Span& period, qint64 most, const Reader& reader)
{
    History history{.now = QDateTime::currentSecsSinceEpoch()};
    try {
        if (reader.slurm != nullptr) {
            history.now = catchUp(period, most, reader);
        }
    } catch (const Error& error) {
        reader.progress.throwIfCancelled();
        history.failure = error;
    }
    history.source = reader.services.endedJobs.source(reader.cluster.name);
    return history;
}

History readHistory(const store::Span& period, const Reader& reader)
{
    const store::EndedJobs& stored = reader.services.endedJobs;
    const QString& name = reader.cluster.name;
    History history;
    {
        const Descriptor untrimmed = store::EndedJobs::postponeTrimming();
        history = updateHistory(period, mostRuns, reader);
        const qint64 secondHour = store::startOfHour(period.from) + store::EndedJobs::secondsPerHour;
        history.isCut = stored.count(name, {secondHour, period.until}) >= mostRuns;
        history.runs = stored.runs(name, period, mostRuns);
    }
    stored.trim(name);

    const Stops stops(reader);
    for (Run& run : history.runs) {
        stops.mark(run);
    }
    return history;
}

void updateAccountTree(History& history, const Reader& reader)
{
    if (reader.slurm == nullptr || history.failure || !history.source.hasAccounting) {
        return;
    }
    const slurm::Query& query = slurm::queries::accounts();
    const QString command = shellCommand(QStringList(query.program) + query.options);
    const slurm::Parts parts = reader.ask("(limit=5; part accounts " + command.toUtf8() + ')');
    if (parts["accounts"].status != 0) {
        history.lacksAccountTree = history.source.parents.isEmpty();
        return;
    }

    const auto accounts = std::any_cast<QList<slurm::queries::Share>>(query.parse({parts["accounts"].out}));
    const slurm::queries::Parents parents = slurm::queries::parentsIn(accounts);
    for (auto it = parents.begin(); it != parents.end(); ++it) {
        history.source.parents[it.key()] = it.value();
    }
    reader.services.endedJobs.setSource(reader.cluster.name, history.source);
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
    // An id may be used again, so an array is also told by its owner and its name. A task that was renamed
    // still has the array's submission, and one that was requeued still has its name.
    QHash<std::pair<QString, qint64>, QString> names;
    QHash<QString, QList<const Run*>> arrays;
    for (const Run& run : runs) {
        if (const QString id = run.arrayId(); !id.isEmpty()) {
            QString& name = names[{id, run.submitted}];
            name = name.isEmpty() ? run.name : name;
            arrays[id + ' ' + run.user + ' ' + name] << &run;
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
