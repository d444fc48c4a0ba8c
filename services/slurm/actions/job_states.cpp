#include "services/slurm/actions/job_states.h"

#include "services/slurm/actions/typed_values.h"
#include "services/slurm/queries/config.h"
#include "services/slurm/values.h"

#include <QRegularExpression>
#include <QSet>

namespace hpcdeck::slurm {
namespace {

// 12 for each of 12, 12_5 and 12+1.
QString wholeJobOf(const QString& id)
{
    static const QRegularExpression part("[_+].*");
    return QString(id).remove(part);
}

QList<JobState> readJobStates(Slurm& slurm, const QStringList& ids)
{
    QStringList wholeJobs;
    std::transform(ids.begin(), ids.end(), std::back_inserter(wholeJobs), wholeJobOf);
    wholeJobs.removeDuplicates();
    QStringList request{
        "-O", "JobArrayID:|,JobID:|,State:|,PriorityLong:|,RestartCnt:|,TimeLimit:|,Partition:|,Reason:"};
    if (wholeJobs.size() <= jobsPerCommand) {
        request << "--jobs=" + wholeJobs.join(',');
    }
    const QueryOf<JobState> query({.name = "jobs",
                                   .program = "squeue",
                                   .options = {"--all", "--noheader", "--states=all"},
                                   .request = request,
                                   .essential = true},
                                  parseJobStates);
    try {
        Progress toItsEnd;
        return slurm.snapshot(toItsEnd, {&query})->rows(query);
    } catch (const Error& error) {
        if (error.topic() != Error::Topic::UnknownJob) {
            throw;
        }
        return {};
    }
}

// Finds the jobs that an id stands for.
class JobIndex {
public:
    explicit JobIndex(const QList<JobState>& jobs)
    {
        for (const JobState& job : jobs) {
            const QString whole = wholeJobOf(job.id);
            m_jobs[job.id] << job;
            if (whole != job.id) {
                m_jobs[whole] << job;
            }
            if (job.recordId != whole) {
                m_jobs[job.recordId] << job;
            }
        }
    }

    // Of an array that is still under way, the tasks that have ended are not meant.
    QList<JobState> meantBy(const QString& id) const
    {
        const QList<TaskRange> ranges = rangesInJobId(id);
        QList<JobState> jobs = m_jobs.value(ranges.isEmpty() ? id : wholeJobOf(id));
        if (!ranges.isEmpty()) {
            jobs.removeIf([&](const JobState& job) {
                const qint64 task = job.id.contains('_') ? job.id.section('_', 1).toLongLong() : -1;
                return std::none_of(ranges.begin(), ranges.end(),
                                    [task](const TaskRange& range) { return range.has(task); });
            });
        }
        if (!std::all_of(jobs.cbegin(), jobs.cend(), std::mem_fn(&JobState::hasEnded))) {
            jobs.removeIf(std::mem_fn(&JobState::hasEnded));
        }
        return jobs;
    }

private:
    QHash<QString, QList<JobState>> m_jobs;
};

// A hold is a priority of 0. Any other may move by itself, so an undo compares it only where it was set.
QJsonObject stateOfJob(const JobState& job)
{
    if (job.hasEnded()) {
        return {};
    }
    const QString hold = job.isHeldByUser ? "uhold" : "hold";
    return {{"hold", job.priority == 0 ? hold : "release"},
            {"priority", QString::number(job.priority)},
            {"time_limit",
             secondsIn(job.timeLimit) ? slurmSpan(secondsIn(job.timeLimit).value_or(0)) : job.timeLimit},
            {"partition", job.partition}};
}

// Each is a verb of scontrol, or else a field to update.
QStringList stepsOfJob(const QJsonObject& wanted, bool keepsPriorities)
{
    QStringList steps;
    for (const auto& [field, option] : {std::pair{"partition", "Partition="}, {"time_limit", "TimeLimit="}}) {
        if (wanted.contains(field)) {
            steps << option + wanted[field].toString();
        }
    }
    const QString priority = wanted["priority"].toString("0");
    if (wanted.contains("hold")) {
        steps << wanted["hold"].toString();
    } else if (priority != "0" && !keepsPriorities) {
        // That makes Slurm work it out again.
        steps << "hold"
              << "release";
    }
    if (priority != "0" && keepsPriorities) {
        steps << "Priority=" + priority;
    }
    return steps;
}

QString describeJob(const JobState& job)
{
    if (job.state.isEmpty()) {
        return "gone";
    }
    return job.waits() && job.priority == 0 ? "held" : job.state.toLower().replace('_', ' ');
}

} // namespace

// Arrays are taken apart here: `squeue --array` of 22.05 drops the last task of one that has a step.
QList<JobState> parseJobStates(const Reply& reply)
{
    QList<JobState> jobs;
    for (const QString& line : QString::fromUtf8(reply.text).split('\n', Qt::SkipEmptyParts)) {
        const QStringList fields = line.split('|');
        if (fields.size() < 8) {
            throw Error("Slurm's answer cannot be read.", "The list of jobs is cut off or garbled.",
                        "Run `squeue` on the cluster to see what it prints.");
        }
        for (const QString& id : tasksOf(fields[0])) {
            jobs << JobState{id,
                             fields[1],
                             fields[2],
                             fields[3].toLongLong(),
                             fields[4].toInt(),
                             fields[5],
                             fields[7] == u"JobHeldUser",
                             fields[6]};
        }
    }
    return jobs;
}

QStringList tasksOf(const QString& id)
{
    constexpr qint64 largestArray = 4'000'001; // Slurm allows no greater MaxArraySize.
    if (tasksInJobId(id) > largestArray) {
        throw Error("The job id " + id.left(40) + " cannot be used.", "No array has that many tasks.",
                    "Run `squeue` on the cluster to see its ids.");
    }
    const QString array = wholeJobOf(id);
    QStringList tasks;
    for (const TaskRange& range : rangesInJobId(id)) {
        for (qint64 task = range.first; task <= range.last; task += range.step) {
            tasks << array + '_' + QString::number(task);
        }
    }
    return tasks.isEmpty() ? QStringList(id) : tasks;
}

bool JobState::waits() const
{
    static const QStringList waiting{"PENDING",      "REQUEUED",      "REQUEUE_FED",
                                     "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"};
    return waiting.contains(state);
}

bool JobState::hasEnded() const
{
    static const QStringList ends{"",       "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE",
                                  "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
    return ends.contains(state);
}

ReadBack judgeJobs(const QStringList& ids, const JobJudge& judge, const QJsonObject& fields)
{
    return [ids, judge, fields](Slurm& slurm, const Send& send) {
        const JobIndex before(readJobStates(slurm, ids));
        QList<Outcome> intended;
        for (const QString& id : ids) {
            for (const JobState& job : before.meantBy(id)) {
                intended << intendedChange(job.id, stateOfJob(job), fields);
            }
        }
        send(intended);
        QHash<QString, JobState> after;
        for (const JobState& job : readJobStates(slurm, ids)) {
            after[job.id] = job;
        }

        QList<Outcome> outcomes;
        QSet<QString> judged;
        for (const QString& id : ids) {
            const QList<JobState> meant = before.meantBy(id);
            if (meant.isEmpty()) {
                outcomes << Outcome{id};
            }
            for (const JobState& was : meant) {
                if (!judged.contains(was.id)) {
                    judged << was.id;
                    const JobState is = after.value(was.id);
                    outcomes << Outcome{was.id, judge(was, is), describeJob(is), stateOfJob(was),
                                        stateOfJob(is)};
                }
            }
        }
        return outcomes;
    };
}

States readJobs(Slurm& slurm, const QStringList& ids)
{
    const JobIndex index(readJobStates(slurm, ids));
    States states;
    for (const QString& id : ids) {
        for (const JobState& job : index.meantBy(id)) {
            if (!job.hasEnded()) {
                states[job.id] = stateOfJob(job);
            }
        }
    }
    return states;
}

QList<QStringList> restoreJobs(QList<Restoration>& restorations, Slurm& slurm)
{
    // An older limit would end a job that has run for that long by now.
    QHash<QString, qint64> elapsed;
    for (const Job& job : slurm.read(queries::jobs())) {
        if (!job.isPending()) {
            elapsed[job.id] = secondsIn(job.elapsed).value_or(0);
        }
    }
    restorations.removeIf([&](const Restoration& job) {
        const std::optional<qint64> limit = secondsIn(job.wanted.value("time_limit").toString());
        return limit && elapsed.value(job.target) >= *limit;
    });

    // There a job's priority is its place in the queue. Elsewhere, setting it would fix it for good.
    const bool keepsPriorities =
        queries::valueOf("PriorityType", slurm.read(queries::config())) == "priority/basic";
    QMap<QStringList, QStringList> alike;
    for (Restoration& job : restorations) {
        alike[stepsOfJob(job.wanted, keepsPriorities)] << job.target;
        if (!keepsPriorities) {
            job.wanted.remove("priority");
        }
    }
    QList<QStringList> commands;
    for (auto it = alike.cbegin(); it != alike.cend(); ++it) {
        for (const QStringList& batch : inBatches(it.value(), jobsPerCommand)) {
            for (const QString& step : it.key()) {
                commands << (step.contains('=')
                                 ? QStringList{"scontrol", "update", "JobId=" + batch.join(','), step}
                                 : QStringList{"scontrol", step, batch.join(',')});
            }
        }
    }
    return commands;
}

} // namespace hpcdeck::slurm
