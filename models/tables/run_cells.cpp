#include "models/tables/run_cells.h"

#include "models/tables/json_line.h"
#include "services/jobs/story.h"
#include "services/slurm/values.h"

#include <QJsonDocument>

#include <cmath>

namespace hpcdeck::tables {

QDateTime timeAt(qint64 secondsSinceEpoch)
{
    return secondsSinceEpoch > 0 ? QDateTime::fromSecsSinceEpoch(secondsSinceEpoch, Qt::UTC) : QDateTime();
}

Cell stateCell(const QString& state)
{
    static const QHash<QString, Tone> tones{{"COMPLETED", Tone::Good},        {"RUNNING", Tone::Busy},
                                            {"PENDING", Tone::Muted},         {"CANCELLED", Tone::Muted},
                                            {"CLUSTER_STOPPED", Tone::Muted}, {"ENDED", Tone::Muted}};
    const Tone other = slurm::Run{.state = state}.hasFailed() ? Tone::Bad : Tone::Warning;
    return Cell::state(jobs::stateInWords(state), tones.value(state, other));
}

Cell percentCell(std::optional<double> share)
{
    return share ? Cell{QString::number(std::round(*share * 100)) + '%', *share, Tone::Plain, *share}
                 : Cell::none();
}

Cell spanCell(std::optional<qint64> seconds)
{
    return seconds ? Cell{jobs::spanInWords(*seconds), *seconds} : Cell::none();
}

std::optional<int> exitCodeOf(const slurm::Run& run)
{
    const bool hasExit = run.hasEnded() && run.start > 0 && !run.wasOnlySeen && run.tasksByState.isEmpty();
    return hasExit ? std::optional(run.exit.code) : std::nullopt;
}

void writeRun(const slurm::Run& run, QByteArray& text)
{
    const auto unless = [](bool isAbsent, qint64 value) {
        return isAbsent ? std::nullopt : std::optional(value);
    };
    const bool hasExit = exitCodeOf(run).has_value();
    const qint64 tasks = std::accumulate(run.tasksByState.begin(), run.tasksByState.end(), qint64(0));
    JsonLine json(text);
    json.addOrNull("account", run.account);
    json.add("cpu_seconds_used", unless(run.used.cpuSeconds < 0, std::llround(run.used.cpuSeconds)));
    json.add("cpus", run.cpus);
    json.add("cpus_asked", unless(run.cpusAsked == 0, run.cpusAsked));
    json.add("elapsed_seconds", run.elapsed);
    json.add("end", timeAt(run.end));
    json.add("exit_code", unless(!hasExit, run.exit.code));
    json.add("exit_code_alternative",
             unless(!hasExit || !run.exit.mayBeCut, run.exit.code + slurm::Exit::cutOff));
    json.addOrNull("explanation", run.hasEnded() ? jobs::glanceAt(run) : QString());
    json.add("gpus", run.gpus);
    json.add("id", run.id);
    json.add("memory_mb", unless(run.memoryMb == 0, run.memoryMb));
    json.add("memory_mb_used", unless(run.used.memoryKb < 0, (run.used.memoryKb + 1023) / 1024));
    json.add("name", run.name);
    json.addOrNull("node_list", run.nodeList);
    json.add("nodes", run.nodes);
    json.add("partition", run.partition);
    json.addOrNull("qos", run.qos);
    json.add("run", run.key());
    json.add("signal", unless(!hasExit || run.exit.signal == 0, run.exit.signal));
    json.add("start", timeAt(run.start));
    json.add("state", run.state);
    json.add("submitted", timeAt(run.submitted));
    json.add("tasks", tasks > 0 ? tasks : slurm::tasksInJobId(run.id));
    json.add("time_limit_seconds", unless(run.limit == 0, run.limit));
    json.add("user", run.user);
    json.add("wait_seconds", run.waited());
}

QJsonObject runJson(const slurm::Run& run)
{
    QByteArray text;
    writeRun(run, text);
    return QJsonDocument::fromJson(text).object();
}

Link linkToJob(const QString& key, const QString& title)
{
    return {.title = title, .view = "job", .key = key};
}

} // namespace hpcdeck::tables
