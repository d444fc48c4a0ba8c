#include "services/core/error.h"
#include "services/core/text.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/actions/job_states.h"
#include "services/slurm/actions/typed_values.h"
#include "services/slurm/values.h"

#include <QRegularExpression>

namespace hpcdeck::slurm {
namespace {

constexpr qint64 mostSteppedTasks = 200'000;

QStringList withoutStep(const QString& id)
{
    if (tasksInJobId(id) > mostSteppedTasks) {
        throw Error::input(id.left(60) + " has more than " + grouped(mostSteppedTasks) + " tasks.", {},
                           "Name the whole array by its number, or fewer of its tasks.");
    }
    return tasksOf(id);
}

// As commands take them: squeue shows an array's limit and step in its id, but none takes those back.
QStringList bareJobIds(const QStringList& ids)
{
    static const QRegularExpression jobId(R"(\A\d+(\+\d+|_\d+|_\[[\d,:%-]+\])?\z)");
    static const QRegularExpression throttle(R"(%\d+)");
    QStringList bare;
    for (const QString& id : ids) {
        if (!id.contains(jobId)) {
            throw Error::input('"' + id.left(60) + "\" is not a job id.", {},
                               "Write it like 12, 12_5, 12_[5-9] or 13+1.");
        }
        if (id.contains(':')) {
            bare << withoutStep(id);
        } else {
            bare << QString(id).remove(throttle);
        }
    }
    return bare;
}

// Slurm notes a hold on a job that runs, but the job goes on.
Outcome::Result judgeHold(const JobState& before, const JobState& after)
{
    const auto isHeld = [](const JobState& job) { return job.waits() && job.priority == 0; };
    return resultOf(isHeld(before), isHeld(after));
}

Outcome::Result judgeRelease(const JobState& before, const JobState& after)
{
    const bool wasFree = before.priority != 0;
    return resultOf(wasFree, !before.hasEnded() && (wasFree || after.priority != 0));
}

Outcome::Result judgeRequeue(const JobState& before, const JobState& after)
{
    if (after.restarts > before.restarts || (after.waits() && !before.waits())) {
        return Outcome::Result::Changed;
    }
    return before.waits() ? Outcome::Result::AlreadySo : Outcome::Result::Unchanged;
}

Outcome::Result judgeCancel(const JobState& before, const JobState& after)
{
    const auto isCancelled = [](const JobState& job) {
        return job.state.isEmpty() || job.state == u"CANCELLED" || job.state == u"COMPLETING";
    };
    return resultOf(isCancelled(before), isCancelled(after));
}

ActionSpec controlJobs(const QString& verb, const QString& summary, const QString& key, const JobJudge& judge,
                       const QJsonObject& fields = {})
{
    ActionSpec spec{verb, summary, key};
    spec.make = [verb, judge, fields, label = spec.label()](const QStringList& ids, const ActionValues&,
                                                            const Snapshot&) {
        QList<QStringList> commands;
        for (const QStringList& batch : inBatches(bareJobIds(ids), jobsPerCommand)) {
            commands << QStringList{"scontrol", verb, batch.join(',')};
        }
        Action action{
            label + ' ' + jobActions().describe(ids), commands, judgeJobs(ids, judge, fields), {.jobs = ids}};
        if (verb == "requeue") {
            action.effect.onJobs = Effect::Jobs::Restart;
            action.irreversible = "a requeued job starts again from its beginning";
        }
        return action;
    };
    return spec;
}

Action cancelJobs(const QStringList& ids, const ActionValues& /*values*/, const Snapshot& /*now*/)
{
    QList<QStringList> commands;
    for (const QStringList& batch : inBatches(bareJobIds(ids), jobsPerCommand)) {
        commands << QStringList{"scancel", "--verbose"} + batch;
    }
    return {"Cancel " + jobActions().describe(ids),     commands, judgeJobs(ids, judgeCancel),
            {.jobs = ids, .onJobs = Effect::Jobs::End}, {},       "a cancelled job cannot be brought back"};
}

Action editJobs(const QStringList& ids, const ActionValues& values, const Snapshot& now)
{
    QJsonObject wanted;
    QStringList options;
    const auto set = [&](const char* field, const char* option, const QString& value) {
        wanted[field] = value;
        options << option + value;
    };
    if (!values["partition"].isEmpty()) {
        set("partition", "Partition=", namesFrom(values["partition"], "partition"));
    }
    if (!values["time_limit"].isEmpty()) {
        set("time_limit", "TimeLimit=", timeLimitFrom(values["time_limit"], "time_limit"));
    }
    if (!values["priority"].isEmpty()) {
        set("priority", "Priority=", countFrom(values["priority"], "priority", false));
    }
    if (options.isEmpty()) {
        throw Error::input("That changes nothing.", {},
                           "Give time_limit, partition or priority, such as time_limit=12h.");
    }
    Action action{.title = "Change " + jobActions().describe(ids),
                  .readBack = fieldsBecome(jobActions(), ids, wanted),
                  .effect = {.jobs = ids}};
    for (const QStringList& batch : inBatches(bareJobIds(ids), jobsPerCommand)) {
        action.commands << QStringList{"scontrol", "update", "JobId=" + batch.join(',')} + options;
    }
    const std::optional<qint64> limit = secondsIn(wanted.value("time_limit").toString());
    const auto isPastLimit = [&](const Job* job) { return limit && secondsIn(job->elapsed) >= limit; };
    const QList<const Job*> jobs = jobsCalled(ids, now);
    if (std::any_of(jobs.begin(), jobs.end(), isPastLimit)) {
        action.effect.onJobs = Effect::Jobs::End;
        action.doubt =
            Error::input("A job has run for longer than that limit.", "Slurm would end it within a minute.",
                         "Give a longer limit, or end the job with `hpcdeck job cancel`.", "time_limit");
    }
    if (wanted.contains("priority")) {
        action.notes << "The priority stays fixed at that value, until the job is held and released.";
    }
    return action;
}

} // namespace

const ActionSet& jobActions()
{
    static const ActionSet set{
        .noun = "job",
        .summary = "Cancel, hold, release, requeue or change jobs, or show what became of one",
        .argument = "ID",
        .argumentHelp = "The jobs",
        .argumentExample = "1234 1235_7",
        .actions =
            {
                controlJobs("hold", "Hold waiting jobs, so that they do not start", "H", judgeHold,
                            {{"hold", "hold"}, {"priority", "0"}}),
                controlJobs("release", "Release held jobs, so that they can start", "r", judgeRelease,
                            {{"hold", "release"}}),
                controlJobs("requeue", "Stop running jobs, and put them back in the queue", "Q",
                            judgeRequeue),
                {"cancel", "Cancel running or waiting jobs", "x", {}, cancelJobs},
                {.verb = "set",
                 .summary = "Change jobs' time limit, partition or priority",
                 .key = "E",
                 .inputs = {{.name = "time_limit",
                             .label = "Time limit",
                             .help = "Such as 12h, 3d or 1-12:00:00",
                             .example = "12h",
                             .isOffered = true,
                             .isLimit = true},
                            {"partition", "Partition", "Only for a job that waits", "main", false, true},
                            {"priority", "Priority", "A whole number. Higher goes first", "1000", false,
                             true}},
                 .make = editJobs,
                 .takesAssignments = true},
            },
        .read = readJobs,
        .restore = restoreJobs,
    };
    return set;
}

} // namespace hpcdeck::slurm
