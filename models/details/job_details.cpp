#include "models/details/job_details.h"

#include "models/tables/run_cells.h"
#include "services/core/text.h"
#include "services/deploy/cloud_order.h"
#include "services/jobs/elastic.h"
#include "services/jobs/history.h"
#include "services/jobs/story.h"
#include "services/jobs/wait.h"
#include "services/slurm/queries/head.h"
#include "services/slurm/values.h"

#include <QJsonArray>

#include <cmath>

namespace hpcdeck::details {
namespace {

using jobs::spanInWords;
using tables::timeAt;

constexpr qsizetype mostListedRuns = 30;

QString memoryInWords(qint64 kilobytes)
{
    return megabytes((kilobytes + 1023) / 1024);
}

// Whoever has the id now may have nothing to do with an earlier owner of it.
bool isSameJob(const slurm::Run& one, const slurm::Run& other)
{
    return one.user == other.user && one.name == other.name;
}

QString causeOfRequeue(const slurm::Run& last)
{
    const QHash<QString, QString> causes{{"NODE_FAIL", ", as its last run lost a node, of " + last.nodeList},
                                         {"CLUSTER_STOPPED", ", as the cluster was stopped"},
                                         {"REQUEUED", ""}};
    return causes.value(last.state, ", as its last run ended as " + jobs::stateInWords(last.state));
}

QString storyOfRun(const jobs::JobRecord& jobRecord, const slurm::Run& run, const slurm::Snapshot& snapshot)
{
    const QString canceller =
        jobRecord.records ? jobRecord.records->cancellers.value(run.cancelledBy) : QString();
    QString story = jobRecord.queued && run.state == u"PENDING"
                        ? jobs::reasonInWords(*jobRecord.queued, snapshot)
                        : jobs::storyOf(run, canceller);
    if (jobRecord.queued && jobRecord.queued->run.state == u"CONFIGURING") {
        story = jobs::storyOfStart(jobRecord.queued->run, snapshot);
    }

    static const QStringList requeuing{"NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "REQUEUED", "CLUSTER_STOPPED"};
    const slurm::Run* before = nullptr;
    for (const slurm::Run& other : jobRecord.others) {
        if (other.submitted < run.submitted) {
            before = isSameJob(other, run) && requeuing.contains(other.state) ? &other : nullptr;
        } else if (isSameJob(other, run) && requeuing.contains(run.state) && run.state != u"REQUEUED") {
            return story + " It was put back in the queue.";
        }
    }
    if (before != nullptr) {
        story += " It was requeued" + causeOfRequeue(*before) + '.';
    } else if (jobRecord.queued && jobRecord.queued->restarts > 0) {
        story += " It has been requeued " + counted(jobRecord.queued->restarts, "time") + '.';
    }
    return story;
}

Timeline timelineOfRun(const slurm::Run& run, qint64 now)
{
    constexpr qsizetype mostSteps = 3;
    const qint64 last = run.end > 0 ? run.end : now;
    const qint64 started = run.start > 0 ? run.start : last;
    const qint64 eligible = run.eligible > 0 ? std::min(std::max(run.eligible, run.submitted), started)
                            : run.start > 0  ? run.submitted
                                             : last;
    Timeline timeline{timeAt(run.submitted), timeAt(std::max(last, run.submitted + 1)), {}, false};
    const auto add = [&](const QString& label, qint64 from, qint64 until, tables::Tone tone) {
        timeline.lanes << Timeline::Lane{label + ' ' + spanInWords(std::max<qint64>(until - from, 0)),
                                         timeAt(from), timeAt(until), tone};
    };

    if (eligible > run.submitted) {
        add("Held back", run.submitted, eligible, tables::Tone::Muted);
    }
    if (started > eligible || run.start > 0) {
        add("Waited", eligible, started, tables::Tone::Muted);
    }
    if (run.start > 0) {
        add(run.state == u"RUNAWAY" ? "Started, with no end for" : "Ran", run.start, last,
            tables::stateCell(run.state).tone);
    }
    QList<slurm::Step> steps = run.steps;
    steps.removeIf([](const slurm::Step& step) {
        return step.id == u"batch" || step.id == u"extern" || step.start == 0;
    });
    for (const slurm::Step& step : steps.mid(std::max<qsizetype>(steps.size() - mostSteps, 0))) {
        add("  step " + step.id + ',', step.start, step.end > 0 ? step.end : last,
            tables::stateCell(step.state).tone);
    }
    return timeline;
}

QString costInWords(const slurm::Run& run, const slurm::Snapshot& snapshot)
{
    const std::optional<double> cost = jobs::costOf(run, snapshot);
    const auto power = slurm::queries::powerSavingIn(snapshot);
    return cost && power ? deploy::moneyText(*cost, power->currency) + (run.hasEnded() ? "" : " so far")
                         : QString();
}

DetailSection useOfRun(const slurm::Run& run, const slurm::Snapshot& snapshot)
{
    const auto withShare = [](std::optional<double> share) {
        return " (" + tables::percentCell(share).text + ')';
    };
    QString cpus = grouped(run.cpus);
    if (run.cpusAsked > 0 && run.cpusAsked != run.cpus) {
        cpus = grouped(run.cpusAsked) + " asked, " + cpus + " given";
    }
    if (const std::optional<double> share = run.cpuShare()) {
        cpus += ", of which " + QString::number(*share * run.cpus, 'f', 1) + " busy" + withShare(share);
    }
    QString memory = run.memoryMb > 0 ? megabytes(run.memoryMb) : QString();
    if (const std::optional<double> share = run.memoryShare()) {
        memory += ", of which " + memoryInWords(run.used.memoryKb) + " used" + withShare(share);
    } else if (run.used.memoryKb >= 0) {
        memory = memoryInWords(run.used.memoryKb) + " used";
    }
    QString time = run.limit > 0 ? spanInWords(run.limit) : "no limit";
    if (run.start > 0 && run.state != u"RUNAWAY") {
        time += (run.limit > 0 ? ", of which " : ", and ") + spanInWords(run.beforeResize + run.elapsed) +
                " used";
    }
    return {run.start > 0 ? "Given and used" : "Asked",
            {{"CPUs", cpus},
             {"Memory", memory},
             {"GPUs", run.gpus > 0 ? grouped(run.gpus) : QString()},
             {"Time", time},
             {"Cost", costInWords(run, snapshot)}}};
}

DetailSection stepsOfRun(const slurm::Run& run, qint64 now)
{
    DetailSection section{"Steps"};
    for (const slurm::Step& step : run.steps.mid(0, mostListedRuns)) {
        QStringList parts{step.name == step.id ? QString() : step.name, jobs::stateInWords(step.state),
                          jobs::exitInWords(step.exit),
                          spanInWords(std::max<qint64>((step.end > 0 ? step.end : now) - step.start, 0)),
                          step.used.memoryKb >= 0 ? memoryInWords(step.used.memoryKb) : QString()};
        parts.removeAll(QString());
        section.fields.emplace_back(step.id, parts.join(", "));
    }
    if (run.steps.size() > mostListedRuns) {
        section.fields.emplace_back("…", counted(run.steps.size() - mostListedRuns, "more step"));
    }
    return section;
}

QString outcomeInWords(const slurm::Run& run)
{
    QStringList parts{jobs::stateInWords(run.state), run.hasEnded() ? jobs::glanceAt(run) : QString(),
                      run.nodeList};
    parts.removeAll(QString());
    return parts.join(", ");
}

DetailSection otherRunsOf(const jobs::JobRecord& jobRecord, const slurm::Run& run)
{
    DetailSection section{"Other runs of this id"};
    for (const slurm::Run& other :
         jobRecord.others.mid(std::max<qsizetype>(jobRecord.others.size() - mostListedRuns, 0))) {
        const QString when = localTime(timeAt(other.submitted));
        const QString whose =
            isSameJob(other, run) ? QString() : "another job, " + other.name + " of " + other.user + ": ";
        section.fields.emplace_back(when, whose + outcomeInWords(other));
        section.links[when] = tables::linkToJob(other.key(), "Open the run of " + when);
    }
    return section;
}

DetailSection ownerOfRun(const slurm::Run& run)
{
    return {
        "Details",
        {{"User", run.user},
         {"Account", run.account},
         {"Partition", run.partition},
         {"QOS", run.qos},
         {"Submitted", localTime(timeAt(run.submitted))}},
        {{"User",
          {.title = "Show the ended jobs of " + run.user, .view = "history", .filter = "user:" + run.user}}}};
}

DetailSection factsOfRun(const slurm::Run& run)
{
    DetailSection section = ownerOfRun(run);
    section.fields << QList<std::pair<QString, QString>>{{"Started", localTime(timeAt(run.start))},
                                                         {"Ended", localTime(timeAt(run.end))},
                                                         {"Nodes", run.nodeList}};
    if (!run.nodeList.isEmpty()) {
        section.links["Nodes"] = {
            .title = "Show its nodes", .view = "nodes", .filter = "node:" + run.nodeList};
    }
    if (const QString array = run.arrayId(); !array.isEmpty() && !run.id.contains('[')) {
        section.fields.emplace_back("Array", array);
        section.links["Array"] = tables::linkToJob(array, "Open its array");
    }
    return section;
}

JobDetails detailsOfRun(const jobs::JobRecord& jobRecord, const slurm::Run& run,
                        const slurm::Snapshot& snapshot)
{
    const qint64 now = jobRecord.controller.now;
    JobDetails details{"Job " + run.id + ": " + run.name,
                       tables::stateCell(run.state),
                       storyOfRun(jobRecord, run, snapshot),
                       run.hasEnded() ? jobs::hintsFor(run) : QStringList(),
                       jobRecord.caveats(),
                       timelineOfRun(run, now)};
    if (jobRecord.queued && run.state == u"PENDING") {
        details.sections << waitOf(*jobRecord.queued, jobRecord.controller, snapshot);
    }
    details.sections << useOfRun(run, snapshot) << stepsOfRun(run, now) << otherRunsOf(jobRecord, run)
                     << factsOfRun(run);
    return details;
}

QMap<QString, qint64> tasksByStateIn(const jobs::JobRecord& jobRecord)
{
    QMap<QString, qint64> counts;
    for (const slurm::Run& task : jobRecord.tasks) {
        counts[task.state] += slurm::tasksInJobId(task.id);
    }
    return counts;
}

// As one run, from the first start to the last end.
slurm::Run wholeOf(const jobs::JobRecord& jobRecord)
{
    slurm::Run whole = jobRecord.tasks.first();
    whole.id = jobRecord.name.id.section('_', 0, 0);
    whole.tasksByState = tasksByStateIn(jobRecord);
    whole.steps.clear();
    for (const slurm::Run& task : jobRecord.tasks) {
        whole.submitted = std::min(whole.submitted, task.submitted);
        whole.start =
            whole.start == 0 || (task.start > 0 && task.start < whole.start) ? task.start : whole.start;
        whole.end = std::max(whole.end, task.end);
    }
    whole.state = jobs::stateOfArray(whole.tasksByState);
    if (!jobRecord.hasEnded()) {
        whole.end = 0;
        whole.state = whole.tasksByState.contains("RUNNING") ? "RUNNING" : "PENDING";
    }
    return whole;
}

JobDetails detailsOfArray(const jobs::JobRecord& jobRecord)
{
    const slurm::Run whole = wholeOf(jobRecord);
    const qint64 count = std::accumulate(whole.tasksByState.begin(), whole.tasksByState.end(), qint64(0));
    const bool isArray = !jobRecord.tasks.first().arrayId().isEmpty();
    const QString what =
        isArray ? "An array of " + counted(count, "task") : "A job of " + counted(count, "part");

    // Those that need a look come first.
    QList<slurm::Run> tasks = jobRecord.tasks;
    std::stable_partition(tasks.begin(), tasks.end(),
                          [](const slurm::Run& task) { return !task.hasEnded(); });
    std::stable_partition(tasks.begin(), tasks.end(), std::mem_fn(&slurm::Run::hasFailed));
    DetailSection section{isArray ? "Tasks" : "Parts"};
    for (const slurm::Run& task : tasks.mid(0, mostListedRuns)) {
        section.fields.emplace_back(task.id, outcomeInWords(task));
        section.links[task.id] = tables::linkToJob(task.key(), "Open " + task.id);
    }
    if (tasks.size() > mostListedRuns) {
        section.fields.emplace_back("…", grouped(tasks.size() - mostListedRuns) + " more");
        section.links["…"] = {.title = "Show all that have ended",
                              .view = "history",
                              .filter = "job:" + whole.id,
                              .options = {{"since", timeAt(whole.submitted).toString(Qt::ISODate)},
                                          {"until", "now"},
                                          {"arrays", "tasks"}}};
    }
    return {"Job " + whole.id + ": " + whole.name,
            tables::stateCell(whole.state),
            what + ": " + jobs::countsInWords(whole.tasksByState) + '.',
            {},
            jobRecord.caveats(),
            timelineOfRun(whole, jobRecord.controller.now),
            {section, ownerOfRun(whole)}};
}

QJsonObject stepJson(const slurm::Step& step)
{
    return {
        {"id", step.id},
        {"name", step.name},
        {"state", step.state},
        {"start", orNull(timeAt(step.start))},
        {"end", orNull(timeAt(step.end))},
        {"exit_code", step.end > 0 ? step.exit.code : QJsonValue()},
        {"exit_code_alternative", step.exit.mayBeCut ? step.exit.code + slurm::Exit::cutOff : QJsonValue()},
        {"signal", step.exit.signal != 0 ? step.exit.signal : QJsonValue()},
        {"cpu_seconds_used", step.used.cpuSeconds >= 0 ? step.used.cpuSeconds : QJsonValue()},
        {"memory_mb_used", step.used.memoryKb >= 0 ? (step.used.memoryKb + 1023) / 1024 : QJsonValue()}};
}

} // namespace

JobDetails detailsOf(const jobs::JobRecord& jobRecord, const slurm::Snapshot& snapshot)
{
    JobDetails details =
        jobRecord.run ? detailsOfRun(jobRecord, *jobRecord.run, snapshot) : detailsOfArray(jobRecord);
    for (DetailSection& section : details.sections) {
        section.fields.removeIf([](const auto& field) { return field.second.isEmpty(); });
    }
    details.sections.removeIf([](const DetailSection& section) { return section.fields.isEmpty(); });
    return details;
}

QJsonObject jsonOf(const jobs::JobRecord& jobRecord, const slurm::Snapshot& snapshot)
{
    const JobDetails details = detailsOf(jobRecord, snapshot);
    const slurm::Run run = jobRecord.run ? *jobRecord.run : wholeOf(jobRecord);
    QJsonArray steps;
    std::transform(run.steps.begin(), run.steps.end(), std::back_inserter(steps), stepJson);
    QJsonArray others;
    std::transform(jobRecord.others.begin(), jobRecord.others.end(), std::back_inserter(others),
                   tables::runJson);
    QJsonObject counts;
    for (auto it = run.tasksByState.begin(); it != run.tasksByState.end(); ++it) {
        counts[it.key()] = it.value();
    }

    QJsonObject json = tables::runJson(run);
    json["story"] = details.story;
    json["hints"] = QJsonArray::fromStringList(details.hints);
    json["cost"] = orNull(jobRecord.run ? jobs::costOf(run, snapshot) : std::nullopt);
    json["steps"] = steps;
    json["other_runs"] = others;
    json["tasks_by_state"] = counts;
    json["waiting"] = jobRecord.queued && run.state == u"PENDING"
                          ? waitJsonOf(*jobRecord.queued, jobRecord.controller, snapshot)
                          : QJsonValue();
    return json;
}

} // namespace hpcdeck::details
