#include "models/tables/registry.h"
#include "services/core/text.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/waiting.h"

namespace hpcdeck::tables {
namespace {

Tone jobTone(const slurm::Job& job, const slurm::Snapshot& snapshot)
{
    if (job.isPending()) {
        return slurm::whyWaiting(job, snapshot).isHopeless ? Tone::Bad : Tone::Muted;
    }
    return job.state == u"RUNNING" ? Tone::Busy : Tone::Warning;
}

SharedTable jobsTable(const slurm::SharedSnapshot& snapshot)
{
    const auto json = [snapshot](const slurm::Job& job) {
        return QJsonObject{{"id", job.id},
                           {"name", job.name},
                           {"user", job.user},
                           {"account", orNull(job.account)},
                           {"state", job.state},
                           {"partition", job.partition},
                           {"reason", orNull(job.reason)},
                           {"explanation", orNull(slurm::whyWaiting(job, *snapshot).text)},
                           {"tasks", job.tasks},
                           {"nodes", job.nodes},
                           {"cpus", job.cpus},
                           {"node_list", orNull(job.nodeList)},
                           {"submitted", orNull(job.submitted)},
                           {"start", orNull(job.start)},
                           {"time_limit", orNull(job.timeLimit)}};
    };
    const auto state = [snapshot](const slurm::Job& job) {
        return Cell::state(job.state.toLower() +
                               (job.tasks > 1 ? ", " + counted(job.tasks, "task") : QString()),
                           jobTone(job, *snapshot));
    };
    return makeTable<slurm::Job>(
        snapshot->jobs,
        {[](const slurm::Job& job) { return job.id; },
         {{"Job", [](const slurm::Job& job) { return Cell{job.id}; }},
          {"Name", [](const slurm::Job& job) { return Cell{job.name}; }},
          {"User", [](const slurm::Job& job) { return Cell{job.user}; }},
          {"State", state},
          {"Partition", [](const slurm::Job& job) { return Cell{job.partition}; }},
          {"Nodes", [](const slurm::Job& job) { return Cell::number(job.nodes); }},
          {"CPUs", [](const slurm::Job& job) { return Cell::number(job.cpus); }},
          {"Time",
           [](const slurm::Job& job) {
               return job.isPending() ? Cell{{}, -1e12} : Cell{job.elapsed, -job.start.toSecsSinceEpoch()};
           }},
          {"Where, or why it waits",
           [snapshot](const slurm::Job& job) {
               return Cell{job.isPending() ? slurm::whyWaiting(job, *snapshot).text : job.nodeList};
           }}},
         json,
         {{"node", [](const slurm::Job& job) { return job.nodeNames(); }},
          {"state", [](const slurm::Job& job) { return QStringList(job.state); }},
          {"partition", [](const slurm::Job& job) { return job.partition.split(','); }},
          {"account", [](const slurm::Job& job) { return QStringList(job.account); }},
          {"reason", [](const slurm::Job& job) { return QStringList(job.reason); }},
          {"user", [](const slurm::Job& job) { return QStringList(job.user); }}}});
}

QList<std::pair<QString, QString>> jobFields(const slurm::Job& job, const slurm::Snapshot& snapshot)
{
    return {{"Name", job.name},
            {"Why it waits", slurm::whyWaiting(job, snapshot).text},
            {"Slurm's reason", job.reason},
            {"User", job.user},
            {"Account", job.account},
            {"Nodes", job.nodeList},
            {"Time limit", job.timeLimit},
            {"Priority", QString::number(job.priority)},
            {"Depends on", job.dependency},
            {"Submitted", localTime(job.submitted)},
            {job.isPending() ? "Expected start" : "Started", localTime(job.start)}};
}

QList<details::DetailSection> jobDetails(const slurm::Snapshot& snapshot, const QString& id)
{
    for (const slurm::Job& job : snapshot.jobs) {
        if (job.id == id) {
            details::DetailSection section{"Details", jobFields(job, snapshot)};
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
        .summary = "A cluster's jobs",
        .group = Group::Jobs,
        .filterExample = "user:ada state:pending",
        .whenEmpty = "No job is running or waiting. Open a shell, and submit one with sbatch.",
        .queries = {&slurm::queries::jobs(), &slurm::queries::nodes(), &slurm::queries::partitions(),
                    &slurm::queries::privacy()},
        .fromSnapshot = jobsTable,
        .details = jobDetails,
        .actions = &slurm::jobActions(),
    };
}

} // namespace hpcdeck::tables
