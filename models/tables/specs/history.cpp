#include "services/jobs/history.h"
#include "models/tables/registry.h"
#include "models/tables/run_cells.h"
#include "models/tables/specs/period.h"
#include "services/core/memory.h"
#include "services/core/text.h"
#include "services/jobs/story.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::tables {
namespace {

using slurm::Run;
using RunTable = RowTable<Run>;

RunTable::Column runText(const QString& title, QString Run::*member, Appears appears = Appears::Everywhere)
{
    return {title, [member](const Run& run) { return Cell{run.*member}; }, appears};
}

QList<RunTable::Column> runColumns()
{
    const auto id = [](const Run& run) {
        return Cell{.text = run.id, .forPeople = run.tasksByState.isEmpty() ? QString() : run.id + "_*"};
    };
    const auto memory = [](const Run& run) {
        return run.memoryMb > 0 ? Cell{megabytes(run.memoryMb), run.memoryMb} : Cell::none();
    };
    const auto whyAndWhere = [](const Run& run) {
        const QString why = jobs::glanceAt(run);
        return Cell{why + (why.isEmpty() || run.nodeList.isEmpty() ? "" : ", on ") + run.nodeList};
    };
    const auto time = [](const Run& run) { return run.start > 0 ? spanCell(run.elapsed) : Cell::none(); };
    return {
        {"Job", id},
        runText("Name", &Run::name),
        runText("User", &Run::user),
        {"State", [](const Run& run) { return stateCell(run.state); }},
        runText("Partition", &Run::partition, Appears::OnRequest),
        runText("Account", &Run::account, Appears::OnRequest),
        runText("QOS", &Run::qos, Appears::OnRequest),
        {"Submitted", [](const Run& run) { return Cell::time(timeAt(run.submitted)); }, Appears::OnRequest},
        {"Waited", [](const Run& run) { return spanCell(run.waited()); }, Appears::OnRequest},
        {"Ended", [](const Run& run) { return Cell::time(timeAt(run.end)); }},
        {"Time", time},
        {"CPUs", [](const Run& run) { return Cell::number(run.cpus); }, Appears::OnRequest},
        {"GPUs", [](const Run& run) { return run.gpus > 0 ? Cell::number(run.gpus) : Cell::none(); },
         Appears::OnRequest},
        {"Memory", memory, Appears::OnRequest},
        {"CPU use", [](const Run& run) { return percentCell(run.cpuShare()); }},
        {"Memory use", [](const Run& run) { return percentCell(run.memoryShare()); }, Appears::OnRequest},
        {"Why, and where", whyAndWhere},
    };
}

QMap<QString, std::function<QStringList(const Run&)>> runFacets(const slurm::queries::Parents& parents)
{
    const auto text = [](QString Run::*member) {
        return [member](const Run& run) { return QStringList(run.*member); };
    };
    const auto accounts = [parents](const Run& run) {
        return slurm::queries::withAccountsAbove(run.account, parents);
    };
    return {{"job",
             [](const Run& run) {
                 return QStringList{run.id, run.arrayId()};
             }},
            {"name", text(&Run::name)},
            {"node", [](const Run& run) { return slurm::hostsIn(run.nodeList); }},
            {"state", text(&Run::state)},
            {"partition", [](const Run& run) { return run.partition.split(','); }},
            {"account", accounts},
            {"qos", text(&Run::qos)},
            {"user", text(&Run::user)}};
}

QMap<QString, RunTable::Amount> runAmounts()
{
    const auto inPercent = [](std::optional<double> (Run::*share)() const) {
        return [share](const Run& run) {
            const std::optional<double> value = (run.*share)();
            return value ? std::optional(*value * 100) : std::nullopt;
        };
    };
    return {{"nodes", {&Run::nodes}},
            {"cpus", {&Run::cpus}},
            {"gpus", {&Run::gpus}},
            {"mem", {&Run::memoryMb, Unit::Megabytes}},
            {"time", {&Run::elapsed, Unit::Seconds}},
            {"wait", {&Run::waited, Unit::Seconds}},
            {"exit", {exitCodeOf}},
            {"cpuuse", {inPercent(&Run::cpuShare)}},
            {"memuse", {inPercent(&Run::memoryShare)}}};
}

// The tasks of an array, or a run with each of the two exit codes that it may have had.
QList<Run> partsOfRun(const Run& run)
{
    if (!run.exit.mayBeCut) {
        return {run.taskRuns.begin(), run.taskRuns.end()};
    }
    QList<Run> readings(2, run);
    readings.first().exit = {run.exit.code};
    readings.last().exit = {run.exit.code + slurm::Exit::cutOff};
    return readings;
}

QList<Link> runLinks(const Run& run, Options options)
{
    Link page = linkToJob(run.key(), "Open its page");
    page.column = "Job";
    QList<Link> links{page,
                      {.title = "Show the ended jobs of " + run.user,
                       .view = "history",
                       .filter = "user:" + run.user,
                       .options = options}};
    if (!run.tasksByState.isEmpty()) {
        options["arrays"] = "tasks";
        links << Link{
            .title = "Show its tasks", .view = "history", .filter = "job:" + run.id, .options = options};
    }
    if (!run.nodeList.isEmpty()) {
        links << Link{.title = "Show its nodes", .view = "nodes", .filter = "node:" + run.nodeList};
    }
    return links;
}

Fetched fetchHistory(const Options& options, const jobs::Reader& reader)
{
    const store::Span period = periodIn(options);
    jobs::History history = jobs::readHistory(period, reader);
    jobs::updateAccountTree(history, reader);
    const QString caveat = history.caveat();
    if (history.isCut && !history.failure) {
        history.failure = Error("The period has too many jobs for one list.", {}, "Choose a shorter period.");
    }
    QList<Run> runs =
        options["arrays"] == "folded" ? jobs::foldArrays(std::move(history.runs)) : std::move(history.runs);
    const QStringList states = (slurm::endStates().join(' ') + " ended cluster_stopped").toLower().split(' ');
    RunTable table(std::move(runs), {.key = &Run::key,
                                     .columns = runColumns(),
                                     .json = runJson,
                                     .facets = runFacets(history.parents()),
                                     .knownValues = {{"state", states}},
                                     .amounts = runAmounts(),
                                     .links = [options](const Run& run) { return runLinks(run, options); },
                                     .writeJson = writeRun,
                                     .parts = partsOfRun});
    return {sharedLarge(std::move(table)), caveat, history.failure, {}, jobs::periodInWords(period)};
}

} // namespace

TableSpec historySpec()
{
    const TableOption arrays{
        "arrays", "Arrays", "One row for each array, or for each of its tasks", "A", {"folded", "tasks"}};
    return {
        .name = "history",
        .noun = "run",
        .summary = "The jobs that have ended, and how",
        .group = Group::Jobs,
        .filterExample = "user:ada state:failed",
        .whenEmpty = "No job has ended in this period.",
        .readyFilters = {{"Jobs that failed", "state:failed,timeout,out_of_memory,node_fail,boot_fail"},
                         {"Long jobs that left their CPUs idle", "time>1h cpus>1 cpuuse<25"},
                         {"Jobs that asked for far too much memory", "time>10m mem>=16G memuse<10"}},
        .fetch = fetchHistory,
        .options = periodOptions("24h") << arrays,
        .page = "job",
    };
}

} // namespace hpcdeck::tables
