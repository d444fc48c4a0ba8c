#include "models/tables/json_line.h"
#include "models/tables/registry.h"
#include "models/tables/run_cells.h"
#include "services/core/text.h"
#include "services/jobs/wait.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/queries/shares.h"
#include "services/slurm/values.h"
#include "services/slurm/waiting.h"

#include <QJsonDocument>

namespace hpcdeck::tables {
namespace {

Tone jobTone(const slurm::Job& job, const slurm::Snapshot& snapshot)
{
    if (job.isPending()) {
        return slurm::whyWaiting(job, snapshot).isHopeless ? Tone::Bad : Tone::Muted;
    }
    // It waits for its nodes to start.
    if (job.state == u"CONFIGURING") {
        return Tone::Muted;
    }
    return job.state == u"RUNNING" ? Tone::Busy : Tone::Warning;
}

using JobTable = RowTable<slurm::Job>;

void writeJob(const slurm::Job& job, const slurm::Snapshot& snapshot, QByteArray& text)
{
    JsonLine json(text);
    json.addOrNull("account", job.account);
    json.add("cpus", job.cpus);
    json.addOrNull("explanation", slurm::whyWaiting(job, snapshot).text);
    json.add("gpus", job.gpus);
    json.add("id", job.id);
    json.add("memory_mb", job.memoryMb);
    json.add("name", job.name);
    json.addOrNull("node_list", job.nodeList);
    json.add("nodes", job.nodes);
    json.add("partition", job.partition);
    json.addOrNull("reason", job.reason);
    json.add("start", job.start);
    json.add("state", job.state);
    json.add("submitted", job.submitted);
    json.add("tasks", job.tasks);
    json.addOrNull("time_limit", job.timeLimit);
    json.add("user", job.user);
}

QJsonObject jobJson(const slurm::Job& job, const slurm::Snapshot& snapshot)
{
    QByteArray text;
    writeJob(job, snapshot, text);
    return QJsonDocument::fromJson(text).object();
}

QList<JobTable::Column> jobColumns(const slurm::SharedSnapshot& snapshot)
{
    using slurm::Job;
    const auto state = [snapshot](const Job& job) {
        const QString tasks = job.tasks > 1 ? ", " + counted(job.tasks, "task") : QString();
        return Cell::state(job.state.toLower() + tasks, jobTone(job, *snapshot));
    };
    const auto gpus = [](const Job& job) { return job.gpus > 0 ? Cell::number(job.gpus) : Cell::none(); };
    const auto memory = [](const Job& job) {
        return job.memoryMb ? Cell{megabytes(*job.memoryMb), *job.memoryMb} : Cell::none();
    };
    const auto time = [](const Job& job) {
        return job.isPending() ? Cell{{}, -1e12} : Cell{job.elapsed, -job.start.toSecsSinceEpoch()};
    };
    const auto limit = [](const Job& job) {
        const std::optional<qint64> seconds = slurm::secondsIn(job.timeLimit);
        return seconds ? Cell{job.timeLimit, *seconds} : Cell{"none", 1e12};
    };
    const auto whereOrWhy = [snapshot](const Job& job) {
        if (job.state == u"CONFIGURING") {
            return Cell{"starting " + job.nodeList};
        }
        return Cell{job.isPending() ? slurm::whyWaiting(job, *snapshot).text : job.nodeList};
    };
    return {
        {"Job", [](const Job& job) { return Cell{job.id}; }},
        {"Name", [](const Job& job) { return Cell{job.name}; }},
        {"User", [](const Job& job) { return Cell{job.user}; }},
        {"State", state},
        {"Partition", [](const Job& job) { return Cell{job.partition}; }},
        {"Account", [](const Job& job) { return Cell{job.account}; }, Appears::OnRequest},
        {"Nodes", [](const Job& job) { return Cell::number(job.nodes); }},
        {"CPUs", [](const Job& job) { return Cell::number(job.cpus); }},
        {"GPUs", gpus, Appears::InConsoles},
        {"Memory", memory, Appears::OnRequest},
        {"Priority", [](const Job& job) { return Cell::number(job.priority); }, Appears::OnRequest},
        {"Submitted", [](const Job& job) { return Cell::time(job.submitted); }, Appears::OnRequest},
        {"Time", time},
        {"Time limit", limit, Appears::OnRequest},
        {"Where, or why it waits", whereOrWhy},
    };
}

QMap<QString, JobTable::Amount> jobAmounts(const QDateTime& now)
{
    using slurm::Job;
    const auto waited = [now](const Job& job) {
        return job.submitted.secsTo(job.isPending() ? now : job.start);
    };
    const auto limit = [](const Job& job) {
        return slurm::secondsIn(job.timeLimit).value_or(std::numeric_limits<qint64>::max());
    };
    return {
        {"nodes", {&Job::nodes}},
        {"cpus", {&Job::cpus}},
        {"gpus", {&Job::gpus}},
        {"priority", {&Job::priority}},
        {"mem", {&Job::memoryMb, Unit::Megabytes}},
        {"time", {[](const Job& job) { return slurm::secondsIn(job.elapsed); }, Unit::Seconds}},
        {"limit", {limit, Unit::Seconds}},
        {"wait", {waited, Unit::Seconds}},
    };
}

// By the names of the fields that show them.
QMap<QString, Link> jobLinks(const slurm::Job& job)
{
    QMap<QString, Link> links{
        {"User",
         {.title = "Show the jobs of " + job.user,
          .view = "jobs",
          .filter = "user:" + job.user,
          .column = "User"}},
        {"Partition",
         {.title = "Show its partition",
          .view = "partitions",
          .filter = "partition:" + job.partition,
          .column = "Partition"}},
    };
    links["More"] = linkToJob(job.id, "Open its page");
    if (!job.nodeList.isEmpty()) {
        links["Nodes"] = {.title = "Show its nodes",
                          .view = "nodes",
                          .filter = "node:" + job.nodeList,
                          .column = "Where, or why it waits"};
    }
    return links;
}

SharedTable jobsTable(const slurm::SharedSnapshot& snapshot)
{
    using slurm::Job;
    static const QStringList states =
        QString(
            "pending running suspended completing completed configuring cancelled failed timeout preempted "
            "boot_fail deadline node_fail out_of_memory requeued requeue_fed requeue_hold resizing "
            "resv_del_hold revoked signaling special_exit stage_out stopped")
            .split(' ');
    // An array also goes by its own id, without its tasks.
    const auto ids = [](const Job& job) { return QStringList{job.id, job.id.section('_', 0, 0)}; };
    const auto accounts =
        [parents = slurm::queries::parentsIn(snapshot->rows(slurm::queries::accounts()))](const Job& job) {
            return slurm::queries::withAccountsAbove(job.account, parents);
        };
    return makeTable<Job>(
        snapshot->jobs,
        {
            .key = &Job::id,
            .columns = jobColumns(snapshot),
            .json = [snapshot](const Job& job) { return jobJson(job, *snapshot); },
            .facets = {{"job", ids},
                       {"name", [](const Job& job) { return QStringList(job.name); }},
                       {"node", &Job::nodeNames},
                       {"state", [](const Job& job) { return QStringList(job.state); }},
                       {"partition", [](const Job& job) { return job.partition.split(','); }},
                       {"account", accounts},
                       {"reason", [](const Job& job) { return QStringList(job.reason); }},
                       {"user", [](const Job& job) { return QStringList(job.user); }}},
            .knownValues = {{"state", states}, {"partition", snapshot->partitionNames()}},
            .amounts = jobAmounts(snapshot->clusterTime),
            .links = [](const Job& job) { return jobLinks(job).values(); },
            .writeJson = [snapshot](const Job& job, QByteArray& text) { writeJob(job, *snapshot, text); },
        });
}

QList<std::pair<QString, QString>> jobFields(const slurm::Job& job, const slurm::Snapshot& snapshot)
{
    return {{"Name", job.name},
            {"Why it waits", jobs::reasonInWords(job, snapshot)},
            {"Slurm's reason", job.reason == u"None" ? QString() : job.reason},
            {"User", job.user},
            {"Account", job.account},
            {"Partition", job.partition},
            {"Nodes", job.nodeList},
            {"CPUs", QString::number(job.cpus)},
            {"GPUs", job.gpus > 0 ? QString::number(job.gpus) : QString()},
            {"Memory", job.memoryMb ? megabytes(*job.memoryMb) : QString()},
            {"Time limit", job.timeLimit},
            {"Priority", QString::number(job.priority)},
            {"Depends on", job.dependency},
            {"Submitted", localTime(job.submitted)},
            {job.isPending() ? "Expected start" : "Started", localTime(job.start)},
            {"More", job.isPending() ? "Its place, priority and script" : "Its output, steps and use"}};
}

QList<details::DetailSection> jobDetails(const slurm::Snapshot& snapshot, const QString& id)
{
    for (const slurm::Job& job : snapshot.jobs) {
        if (job.id == id) {
            details::DetailSection section{"Details", jobFields(job, snapshot), jobLinks(job)};
            section.fields.removeIf([](const auto& field) { return field.second.isEmpty(); });
            return {section};
        }
    }
    return {};
}

} // namespace

TableSpec jobsSpec()
{
    return {
        .name = "jobs",
        .noun = "job",
        .summary = "A cluster's running and waiting jobs",
        .group = Group::Jobs,
        .filterExample = "user:ada state:pending",
        .whenEmpty = "No job is running or waiting. Open a shell, and submit one with sbatch.",
        .readyFilters = {{"Who uses the GPUs", "state:running gpus>0"},
                         {"Waiting jobs, and why they wait", "state:pending"},
                         {"Jobs that have run for more than a day", "time>1d"}},
        .spansClusters = true,
        .queries = {&slurm::queries::jobs(), &slurm::queries::nodes(), &slurm::queries::partitions(),
                    &slurm::queries::privacy()},
        .facetQueries = {{"account", &slurm::queries::accounts()}},
        .fromSnapshot = jobsTable,
        .page = "job",
        .details = jobDetails,
        .actions = &slurm::jobActions(),
    };
}

} // namespace hpcdeck::tables
