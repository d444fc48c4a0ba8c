#include "services/slurm/runs/sacct.h"

#include "services/core/text.h"
#include "services/slurm/records.h"
#include "services/slurm/runs/field_reader.h"
#include "services/slurm/values.h"

#include <QDateTime>
#include <QVersionNumber>

#include <array>
#include <cmath>

namespace hpcdeck::slurm {
namespace {

using std::string_view;

// All of these are in every release from 21.08 on.
struct Recorded {
    enum Field {
        Id,
        Number,
        User,
        Account,
        Partition,
        Qos,
        State,
        ExitCode,
        Submit,
        Eligible,
        Start,
        End,
        Elapsed,
        Limit,
        Nodes,
        Cpus,
        Resources,
        CpuTime,
        Use,
        NodeList,
        Name,
        CpusAsked,
        MemoryAsked,
        Count
    };
    static constexpr auto names =
        "JobID,JobIDRaw,User,Account,Partition,QOS,State,ExitCode,Submit,Eligible,Start,End,"
        "ElapsedRaw,TimelimitRaw,NNodes,NCPUS,AllocTRES,TotalCPU,TRESUsageInTot,NodeList,JobName,"
        "ReqCPUS,ReqMem";
    using Fields = std::array<string_view, Count>;
};

QString sacctTime(qint64 time)
{
    return QDateTime::fromSecsSinceEpoch(time, Qt::UTC).toString("yyyy-MM-ddTHH:mm:ss");
}

string_view valueInTres(string_view name, string_view tres)
{
    for (size_t at = 0; at < tres.size();) {
        const string_view item = tres.substr(at, tres.find(',', at) - at);
        if (item.starts_with(name) && item.substr(name.size()).starts_with('=')) {
            return item.substr(name.size() + 1);
        }
        at += item.size() + 1;
    }
    return {};
}

// "00:02.604", "01:00:00" or "2-01:00:00". Negative for anything else.
double cpuSecondsIn(string_view text)
{
    const size_t dash = text.find('-');
    const double days = dash == string_view::npos ? 0 : countOf(text.substr(0, dash));
    text.remove_prefix(dash == string_view::npos ? 0 : dash + 1);

    double seconds = 0;
    for (size_t at = 0; at <= text.size();) {
        const string_view part = text.substr(at, text.find(':', at) - at);
        const std::optional<double> number = numberOf<double>(part);
        if (!number || seconds > 1e10) {
            return -1;
        }
        seconds = seconds * 60 + *number;
        at += part.size() + 1;
    }
    return days * 86'400 + seconds;
}

// Bytes, or an amount with its unit.
qint64 kilobytesIn(string_view text)
{
    constexpr string_view units = "KMGTP";
    const size_t unit = text.empty() ? string_view::npos : units.find(text.back());
    text.remove_suffix(unit == string_view::npos ? 0 : 1);
    double number = -1;
    std::from_chars(text.data(), text.data() + text.size(), number);
    const double size = number * (unit == string_view::npos ? 1.0 / 1024 : std::pow(1024, unit));
    return size > 0 && size < 1e15 ? std::llround(size) : -1;
}

Run recordedRun(const Recorded::Fields& fields, FieldReader& reader)
{
    // "CANCELLED by 1000".
    const string_view state = fields[Recorded::State];
    const string_view nodeList = fields[Recorded::NodeList];
    const bool hasRun = nodeList != "None assigned";
    constexpr qint64 minutesOfYear = 525'600; // What the database has for a running job with no limit.
    const qint64 limit = countOf(fields[Recorded::Limit]);
    return {.id = textOf(fields[Recorded::Id]),
            .number = numberOf<qint64>(fields[Recorded::Number]).value_or(0),
            .name = reader.shared(fields[Recorded::Name]),
            .user = reader.shared(fields[Recorded::User]),
            .account = reader.shared(fields[Recorded::Account]),
            .partition = reader.shared(fields[Recorded::Partition]),
            .qos = reader.shared(fields[Recorded::Qos]),
            .state = reader.shared(state.substr(0, state.find(' '))),
            .nodeList = hasRun ? reader.shared(nodeList) : QString(),
            .nodes = countOf(fields[Recorded::Nodes]),
            .cpus = countOf(fields[Recorded::Cpus]),
            .gpus = gpusInTres(fields[Recorded::Resources]).value_or(0),
            .memoryMb = memoryInTres(fields[Recorded::Resources]).value_or(0),
            .submitted = epochOf(fields[Recorded::Submit]),
            .eligible = epochOf(fields[Recorded::Eligible]),
            .start = hasRun ? epochOf(fields[Recorded::Start]) : 0,
            .end = epochOf(fields[Recorded::End]),
            .elapsed = countOf(fields[Recorded::Elapsed]),
            .limit = limit == minutesOfYear ? 0 : limit * 60,
            .exit = Exit::in(fields[Recorded::ExitCode]),
            .cancelledBy = numberOf<qint64>(state.substr(state.rfind(' ') + 1)).value_or(-1),
            .cpusAsked = countOf(fields[Recorded::CpusAsked]),
            .memoryAskedMb = std::max<qint64>(kilobytesIn(fields[Recorded::MemoryAsked]), 0) / 1024};
}

Step recordedStep(const Recorded::Fields& fields, bool withTexts, FieldReader& reader)
{
    Step step{.start = epochOf(fields[Recorded::Start]),
              .end = epochOf(fields[Recorded::End]),
              .used = measuredIn(fields[Recorded::Use])};
    // A step that runs has no time there yet, and where nothing is gathered none ever has.
    if (const double cpuSeconds = cpuSecondsIn(fields[Recorded::CpuTime]); cpuSeconds > 0) {
        step.used.cpuSeconds = cpuSeconds;
    }
    if (withTexts) {
        const Run asRun = recordedRun(fields, reader);
        step.id = asRun.id.section('.', 1);
        step.name = asRun.name;
        step.state = asRun.state;
        step.nodeList = asRun.nodeList;
        step.exit = asRun.exit;
    }
    return step;
}

// The record that follows a resize has that moment as its submission, and keeps the start of the whole job.
void startAtResize(Run& run)
{
    if (run.start > 0 && run.start < run.submitted && (run.end == 0 || run.end >= run.submitted)) {
        run.beforeResize = run.submitted - run.start;
        run.start = run.submitted;
        run.elapsed = std::max<qint64>(run.elapsed - run.beforeResize, 0);
    }
}

void takeSteps(Run& run, QList<Step>& steps, bool keep)
{
    // The database never learns what a step used that ran across a resize.
    if (run.state != u"RESIZING" && run.beforeResize == 0) {
        run.used = useOfSteps(steps);
    }
    if (keep) {
        run.steps = steps;
    }
    steps.clear();
}

} // namespace

QByteArray sacctPart(const QByteArray& name, const QStringList& options)
{
    // Unlike squeue, it does not read SLURM_CLUSTERS.
    constexpr auto sacct =
        R"(env SLURM_TIME_FORMAT=%s sacct ${SLURM_CLUSTERS:+-M "$SLURM_CLUSTERS"} -a -D -n)";
    return "part " + name + ' ' + sacct + ' ' + shellCommand(options).toUtf8() + '\n';
}

QStringList runFormat(const QByteArray& separator)
{
    return {"-p", "--noconvert", "--delimiter=" + separator, "-o", Recorded::names};
}

QList<Run> parseRuns(QByteArrayView text, const QByteArray& separator, bool keepSteps)
{
    QList<Run> runs;
    QList<Step> steps;
    FieldReader reader(text, separator, "sacct");
    for (Recorded::Fields fields; reader.next(fields);) {
        if (fields[Recorded::Id].find('.') == string_view::npos) {
            if (!runs.isEmpty()) {
                takeSteps(runs.last(), steps, keepSteps);
            }
            startAtResize(runs.emplace_back(recordedRun(fields, reader)));
        } else if (!runs.isEmpty()) {
            steps << recordedStep(fields, keepSteps, reader);
        }
    }
    if (!runs.isEmpty()) {
        takeSteps(runs.last(), steps, keepSteps);
    }
    return runs;
}

void markCutExitCodes(QList<Run>& runs, QByteArrayView version)
{
    const QString number = QString::fromUtf8(version).simplified().section(' ', -1);
    if (QVersionNumber::fromString(number) >= QVersionNumber(25, 11)) {
        return;
    }
    // A code of 128 leaves a failure with none.
    const auto mark = [](Exit& exit, const QString& state) {
        exit.mayBeCut = exit.code > 0 || (exit.signal == 0 && state == u"FAILED");
    };
    for (Run& run : runs) {
        mark(run.exit, run.state);
        for (Step& step : run.steps) {
            mark(step.exit, step.state);
        }
    }
}

QStringList suspensionFormat(const QByteArray& separator)
{
    return {"-X", "--truncate", "-p", "--delimiter=" + separator, "-o", "JobID,Submit,Suspended"};
}

QHash<QString, qint64> parseSuspensions(QByteArrayView text, const QByteArray& separator)
{
    QHash<QString, qint64> secondsByRun;
    FieldReader reader(text, separator, "sacct");
    for (std::array<string_view, 3> fields; reader.next(fields);) {
        const Run run{.id = textOf(fields[0]), .submitted = epochOf(fields[1])};
        secondsByRun[run.key()] = secondsIn(textOf(fields[2])).value_or(0);
    }
    return secondsByRun;
}

QStringList endedBetween(qint64 from, qint64 until)
{
    return {"-s", endStates().join(','), "-S", sacctTime(from), "-E", sacctTime(until)};
}

QStringList runningAt(qint64 time)
{
    return {"-s", "RUNNING,SUSPENDED", "-S", sacctTime(time), "-E", sacctTime(time)};
}

QStringList runsOfJobs(const QStringList& ids, qint64 from, qint64 until)
{
    return {"-j", ids.join(','), "-S", sacctTime(from), "-E", sacctTime(until)};
}

QStringList runsOfJob(const QString& id, qint64 submitted)
{
    return submitted == 0 ? QStringList{"-j", id} : QStringList{"-j", id, "-S", sacctTime(submitted)};
}

bool lacksAccounting(const Part& sacct)
{
    constexpr int notInstalled = 127;
    return sacct.status == notInstalled || sacct.errors.contains("accounting storage is disabled");
}

bool asksTooMuch(const Part& sacct)
{
    return sacct.errors.contains("Too wide of a date range") || sacct.errors.contains("size limit");
}

Error databaseFailure(const Part& sacct)
{
    const auto failure = [](const QString& what, const QString& why) {
        return Error("The accounting database " + what + '.', why,
                     "Check that slurmdbd and its database are running, with `sacctmgr show cluster` and "
                     "slurmdbd's log.")
            .about(Error::Topic::Accounting);
    };
    if (sacct.timedOut()) {
        return failure("does not answer", "It did not reply within the time limit.");
    }
    if (sacct.errors.contains("Connection refused")) {
        return failure("is down", "slurmdbd refuses the connection.");
    }
    return failure("cannot be asked", sacct.errors.right(600));
}

Measured measuredIn(string_view tres)
{
    return {cpuSecondsIn(valueInTres("cpu", tres)), kilobytesIn(valueInTres("mem", tres))};
}

} // namespace hpcdeck::slurm
