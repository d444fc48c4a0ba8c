#include "services/jobs/job_record.h"

#include "services/core/text.h"

#include <QRegularExpression>

namespace hpcdeck::jobs {
namespace {

// The controller has a resized job as one run, and the database has a run for each size. The controller's
// becomes the last of those.
void followResizes(slurm::Run& run, const QList<slurm::Run>& resized)
{
    while (true) {
        const auto part = std::find_if(resized.begin(), resized.end(),
                                       [&](const slurm::Run& one) { return one.key() == run.key(); });
        if (part == resized.end()) {
            return;
        }
        run.submitted = run.eligible = run.start = part->end;
        run.elapsed = std::max<qint64>(run.elapsed - part->elapsed, 0);
        run.beforeResize += part->elapsed;
    }
}

// The controller knows the present, and the database what was measured. The earliest comes first.
QList<slurm::Run> mergedRuns(const FromController& controller, const std::optional<FromRecords>& records)
{
    QHash<QString, slurm::Run> byKey;
    for (const slurm::Run& run : records ? records->runs : QList<slurm::Run>()) {
        if (run.state != u"PENDING" || controller.failure) {
            byKey[run.key()] = run;
        }
    }
    for (const slurm::Remembered& job : controller.jobs) {
        const slurm::Run recorded = byKey.value(job.run.key());
        slurm::Run& run = byKey[job.run.key()] = job.run;
        run.steps = recorded.steps;
        run.used = recorded.used;
        run.cancelledBy = recorded.cancelledBy;
        run.cpusAsked = recorded.cpusAsked;
        run.memoryAskedMb = recorded.memoryAskedMb;
    }

    QList<slurm::Run> runs = byKey.values();
    // The job's exit code is that of its script.
    for (slurm::Run& run : runs) {
        for (slurm::Step& step : run.steps) {
            if (step.id == u"batch" && step.exit.mayBeCut &&
                run.exit.code % slurm::Exit::cutOff == step.exit.code) {
                step.exit = run.exit;
            }
        }
    }
    std::sort(runs.begin(), runs.end(), [](const slurm::Run& a, const slurm::Run& b) {
        return a.submitted != b.submitted ? a.submitted < b.submitted : compareNaturally(a.id, b.id) < 0;
    });
    return runs;
}

void addRunningSteps(slurm::Run& run, const FromController& controller,
                     const std::optional<FromRecords>& records)
{
    for (const slurm::Step& step : controller.steps) {
        if (std::none_of(run.steps.cbegin(), run.steps.cend(),
                         [&](const slurm::Step& known) { return known.id == step.id; })) {
            run.steps << step;
        }
    }
    std::stable_sort(run.steps.begin(), run.steps.end(), [](const slurm::Step& a, const slurm::Step& b) {
        return std::pair(a.id != u"batch", a.start) < std::pair(b.id != u"batch", b.start);
    });

    // What has ended is only a part, until the rest has been measured too.
    if (!records || records->usedSoFar.isEmpty()) {
        run.used = {};
        return;
    }
    for (slurm::Step& step : run.steps) {
        if (step.end == 0 && records->usedSoFar.contains(step.id)) {
            step.used = records->usedSoFar[step.id];
        }
    }
    run.used = run.beforeResize == 0 ? slurm::useOfSteps(run.steps) : slurm::Measured();
}

// Each task once, with its latest run. An earlier array of that id is told by its owner and its name.
QList<slurm::Run> tasksAmong(const QList<slurm::Run>& runs, const slurm::Run& latest)
{
    const bool isArray = !latest.arrayId().isEmpty();
    QHash<QString, slurm::Run> byId;
    for (const slurm::Run& run : runs) {
        const bool isOfIt = !isArray || run.name == latest.name || run.submitted == latest.submitted;
        if (isOfIt && run.user == latest.user && run.id.contains(isArray ? '_' : '+')) {
            byId[run.id] = run;
        }
    }
    QList<slurm::Run> tasks = byId.values();
    std::sort(tasks.begin(), tasks.end(),
              [](const slurm::Run& a, const slurm::Run& b) { return compareNaturally(a.id, b.id) < 0; });
    return tasks;
}

} // namespace

JobName JobName::of(const QString& text)
{
    static const QRegularExpression name(
        R"(\A(\d{1,10}(?:\+\d{1,4}|_\d{1,10}|_\[[\d,:%-]+\])?)(?:@(\d{1,10}))?\z)");
    const QRegularExpressionMatch match = name.match(text.trimmed());
    if (!match.hasMatch() || match.captured(1).toLongLong() > std::numeric_limits<qint32>::max() ||
        text.trimmed() == "0") {
        throw Error::input('"' + text.left(60) + "\" is not a job id.", {},
                           "Write it like 12, 12_5 or 13+1.");
    }
    return {match.captured(1), match.captured(2).toLongLong()};
}

JobRecord jobRecordOf(const JobName& name, FromController controller, std::optional<FromRecords> records)
{
    QList<slurm::Run> resized = records ? records->runs : QList<slurm::Run>();
    resized.removeIf(
        [](const slurm::Run& run) { return run.state != u"RESIZING" || run.end <= run.submitted; });
    for (slurm::Remembered& job : controller.jobs) {
        followResizes(job.run, resized);
    }
    const QList<slurm::Run> runs = mergedRuns(controller, records);
    JobRecord jobRecord{name, std::move(controller), std::move(records)};
    QList<slurm::Run> wanted = runs;
    wanted.removeIf(
        [&](const slurm::Run& run) { return name.submitted != 0 && run.submitted != name.submitted; });
    if (wanted.isEmpty()) {
        return jobRecord;
    }

    // An array that waits as a whole is one job so far.
    const auto exact = std::find_if(wanted.crbegin(), wanted.crend(),
                                    [&](const slurm::Run& run) { return run.id == name.id; });
    const QString base = name.id.contains('[') ? name.id.section('_', 0, 0) : name.id;
    const slurm::Run& latest = name.id.contains('[') && exact != wanted.crend() ? *exact : wanted.last();
    const bool isPart =
        latest.id != name.id && (latest.id.startsWith(base + '_') || latest.id.startsWith(base + '+'));
    if (const QList<slurm::Run> tasks = isPart ? tasksAmong(runs, latest) : QList<slurm::Run>();
        tasks.size() > 1) {
        jobRecord.tasks = tasks;
        return jobRecord;
    }

    jobRecord.run = latest;
    std::copy_if(runs.begin(), runs.end(), std::back_inserter(jobRecord.others), [&](const slurm::Run& run) {
        return run.id == latest.id && run.submitted != latest.submitted;
    });
    for (const slurm::Remembered& job : std::as_const(jobRecord.controller.jobs)) {
        if (job.run.key() == latest.key()) {
            jobRecord.queued = job;
        }
    }
    if (jobRecord.queued && !latest.hasEnded()) {
        addRunningSteps(*jobRecord.run, jobRecord.controller, jobRecord.records);
    }
    return jobRecord;
}

bool JobRecord::hasEnded() const
{
    return run ? run->hasEnded()
               : std::all_of(tasks.begin(), tasks.end(), std::mem_fn(&slurm::Run::hasEnded));
}

Error JobRecord::absence() const
{
    if (const std::optional<Error> failure =
            records && records->failure ? records->failure : controller.failure) {
        return {"Nothing is known of job " + name.id + '.', failure->cause(), failure->advice()};
    }
    if (records && !records->hasAccounting) {
        return {
            "Slurm has no job " + name.id + '.',
            "This cluster keeps no accounting, and its controller forgets a job some minutes after its end.",
            "Keep a console open or run `hpcdeck watch` to record jobs as they end, or turn on accounting to "
            "keep them all."};
    }
    return {
        "Slurm has no job " + name.id + '.', {}, "Check the id, and that this account may see others' jobs."};
}

QStringList JobRecord::caveats() const
{
    QStringList all;
    if (controller.failure) {
        all << controller.failure->summary() + " This is what was recorded.";
    }
    if (records && records->failure) {
        all << records->failure->summary() + " Steps, use and earlier runs may be missing.";
    } else if (records && !records->hasAccounting) {
        all << "This cluster keeps no accounting, so this is what its controller remembers, and what hpcdeck "
               "saw.";
    }
    return all;
}

JobRecord readJobRecord(const JobName& name, const Reader& reader)
{
    const FromController controller = askController(name, reader);
    JobRecord jobRecord = jobRecordOf(name, controller, askRecords(name, controller, reader));
    if (!jobRecord.isKnown()) {
        jobRecord.absence().raise();
    }
    return jobRecord;
}

} // namespace hpcdeck::jobs
