#include "services/jobs/story.h"

#include "services/core/text.h"
#include "services/jobs/runaways.h"

#include <QHash>

#include <cmath>

namespace hpcdeck::jobs {
namespace {

// The numbers are those of Linux, which Slurm runs on.
QString signalInWords(int signal)
{
    static const QHash<int, QString> meanings{{1, "hang-up"},
                                              {2, "interrupt"},
                                              {3, "quit"},
                                              {4, "illegal instruction"},
                                              {6, "abort"},
                                              {7, "bus error"},
                                              {8, "arithmetic error"},
                                              {9, "killed"},
                                              {10, "SIGUSR1"},
                                              {11, "segmentation fault"},
                                              {12, "SIGUSR2"},
                                              {13, "broken pipe"},
                                              {15, "terminated"},
                                              {24, "CPU time limit"},
                                              {25, "file size limit"}};
    const QString number = "signal " + QString::number(signal);
    return meanings.contains(signal) ? number + " (" + meanings[signal] + ')' : number;
}

// What a shell means by it, if anything.
QString meaningOfCode(int code)
{
    constexpr int firstOfSignals = 128;
    if (code == 126) {
        return " A shell gives that for a program that it may not run.";
    }
    if (code == 127) {
        return " A shell gives that for a command that it does not find.";
    }
    if (code > firstOfSignals && code < firstOfSignals + 32) {
        return " A shell gives that for a program that died of " + signalInWords(code - firstOfSignals) + '.';
    }
    return {};
}

QString storyOfFailure(const slurm::Run& run, const QString& after)
{
    if (run.exit.signal == slurm::Exit::cannotOpenFile) {
        return "It failed before its script began. Most often its output file cannot be made, as that folder "
               "is "
               "missing or may not be written.";
    }
    if (run.exit.signal != 0) {
        return "It died of " + signalInWords(run.exit.signal) + after + '.';
    }
    if (run.exit.code != 0 || run.exit.mayBeCut) {
        const QString meaning = run.exit.mayBeCut ? " This Slurm's database does not tell the two apart."
                                                  : meaningOfCode(run.exit.code);
        return "It failed with " + exitInWords(run.exit) + after + '.' + meaning;
    }
    return "It failed" + after + ", and Slurm has no exit code for it.";
}

QString storyOfSuccess(const slurm::Run& run, const QString& after)
{
    for (const slurm::Step& step : run.steps) {
        if (step.state == u"FAILED" || step.state == u"OUT_OF_MEMORY") {
            const QString how =
                step.state == u"FAILED" ? "failed with " + exitInWords(step.exit) : "ran out of memory";
            return "Its script ended with exit code 0" + after + ", but its step " + step.id + ' ' + how +
                   '.';
        }
    }
    return "It ended well" + after + '.';
}

QString storyOfCancel(const slurm::Run& run, const QString& canceller, const QString& after)
{
    QString by;
    if (run.cancelledBy >= 0) {
        by = canceller == run.user ? "its owner" : canceller;
        by = " by " + (canceller.isEmpty() ? "uid " + QString::number(run.cancelledBy) : by);
    }
    return "It was cancelled" + by + (run.start == 0 ? ", before it had started" : after) + '.';
}

QString storyOfLostNode(const slurm::Run& run, const QString& after)
{
    const QString which = run.nodes == 1 ? "its node " + run.nodeList : "one of its nodes " + run.nodeList;
    return "It lost " + which.trimmed() + after + ". That is no fault of the job's.";
}

QString storyOfTimeout(const slurm::Run& run)
{
    if (run.hasReachedLimit()) {
        return "It reached its time limit of " + spanInWords(run.limit) + ", and Slurm ended it.";
    }
    return "Slurm ended it after " + spanInWords(run.beforeResize + run.elapsed) +
           (run.limit > 0 ? ", before its own limit." : ", though it had no limit of its own.") +
           " That happens when a job's reservation ends, or its account or QOS has used up its time.";
}

// Where no memory is counted, a job has no share of its own.
QString memoryOf(const slurm::Run& run)
{
    return run.memoryMb > 0 ? megabytes(run.memoryMb) + " of memory" : "memory";
}

QString percent(double share)
{
    return QString::number(std::round(share * 100)) + '%';
}

} // namespace

QString spanInWords(qint64 seconds)
{
    const QList<std::pair<qint64, QString>> units{{86'400, "d"}, {3600, "h"}, {60, "min"}, {1, "s"}};
    for (qsizetype index = 0; index + 1 < units.size(); ++index) {
        const auto& [size, unit] = units[index];
        if (seconds >= size) {
            const auto& [smallSize, smallUnit] = units[index + 1];
            const qint64 rest = seconds % size / smallSize;
            return QString("%1 %2").arg(seconds / size).arg(unit) +
                   (rest > 0 ? QString(" %1 %2").arg(rest).arg(smallUnit) : QString());
        }
    }
    return QString("%1 s").arg(seconds);
}

QString stateInWords(const QString& state)
{
    return state.toLower().replace('_', ' ');
}

QString countsInWords(const QMap<QString, qint64>& tasksByState)
{
    QStringList states = tasksByState.keys();
    std::stable_sort(states.begin(), states.end(),
                     [&](const QString& a, const QString& b) { return tasksByState[a] > tasksByState[b]; });
    for (QString& state : states) {
        state = grouped(tasksByState[state]) + ' ' + stateInWords(state);
    }
    return states.join(", ");
}

QString exitInWords(const slurm::Exit& exit)
{
    if (exit.signal != 0) {
        return exit.signal == slurm::Exit::cannotOpenFile ? "could not open its output"
                                                          : signalInWords(exit.signal);
    }
    if (exit.mayBeCut && exit.code == 0) {
        return "exit code 128 or none";
    }
    const QString higher =
        exit.mayBeCut ? " or " + QString::number(exit.code + slurm::Exit::cutOff) : QString();
    return exit.code != 0 ? "exit code " + QString::number(exit.code) + higher : QString();
}

QString glanceAt(const slurm::Run& run)
{
    if (!run.tasksByState.isEmpty()) {
        return countsInWords(run.tasksByState);
    }
    if (run.state == u"FAILED") {
        return exitInWords(run.exit);
    }
    if (run.state == u"TIMEOUT") {
        return run.hasReachedLimit() ? "reached its limit of " + spanInWords(run.limit)
                                     : "ended by Slurm after " + spanInWords(run.beforeResize + run.elapsed);
    }
    if (run.state == u"OUT_OF_MEMORY") {
        return run.memoryMb > 0 ? "needed more than " + megabytes(run.memoryMb) : QString();
    }
    if (run.state == u"CLUSTER_STOPPED") {
        return "the cluster was stopped";
    }
    if (run.state == u"NODE_FAIL") {
        return run.nodes == 1 ? "lost its node" : "lost a node";
    }
    return run.start == 0 ? "never started" : QString();
}

QString storyOf(const slurm::Run& run, const QString& canceller)
{
    const qint64 elapsed = run.beforeResize + run.elapsed;
    const QString after = elapsed == 0 ? " within a second" : " after " + spanInWords(elapsed);
    const QString& state = run.state;
    if (state == u"COMPLETED") {
        return storyOfSuccess(run, after);
    }
    if (state == u"FAILED") {
        return storyOfFailure(run, after);
    }
    if (state == u"CANCELLED") {
        return storyOfCancel(run, canceller, after);
    }
    if (state == u"NODE_FAIL") {
        return storyOfLostNode(run, after);
    }
    const QHash<QString, QString> stories{
        {"TIMEOUT", storyOfTimeout(run)},
        {"CLUSTER_STOPPED",
         "It ended as the cluster was stopped. That is no fault of the job's, or of a node's."},
        {"RUNAWAY",
         QString("It is a runaway: the database has it as running, and the controller does not know it. "
                 "When and how it ended is not known. ") +
             runawayAdvice},
        {"OUT_OF_MEMORY", "It needed more than its " + memoryOf(run) + ", and was killed" + after + '.'},
        {"PREEMPTED", "It had to give way to a job of a higher priority" + after + '.'},
        {"DEADLINE", "It could not end before its deadline."},
        {"BOOT_FAIL", "Its nodes did not boot. That is no fault of the job's."},
        {"REQUEUED", "It was stopped and put back in the queue" + after + '.'},
        {"RESIZING", "It changed its size" + after + ", and went on as another run."},
        {"ENDED", "It ended" + after +
                      " or a little sooner. The controller had forgotten it before it could be asked how."},
        {"RUNNING", "It has run for " + spanInWords(elapsed) +
                        (run.limit > 0 ? " of the " + spanInWords(run.limit) + " that it may."
                                       : ", with no time limit.")},
        {"SUSPENDED", "It is suspended" + after + '.'},
        {"COMPLETING", "It has ended, and its nodes are cleaning up."},
        {"CONFIGURING", "It has its nodes, and waits for them to boot."},
        {"PENDING", "It waits."},
    };
    return stories.value(state, "Slurm says that it is " + stateInWords(state) + '.');
}

QStringList hintsFor(const slurm::Run& run)
{
    // Slurm samples memory every 30 s, unless it is told otherwise.
    constexpr qint64 shortestMeasured = 60;
    constexpr qint64 spareMegabytes = 1024;
    if (run.elapsed < shortestMeasured) {
        return {};
    }

    QStringList hints;
    const qint64 usedMb = (run.used.memoryKb + 1023) / 1024;
    if (run.memoryShare().value_or(1) < 0.5 && run.memoryMb - usedMb >= spareMegabytes &&
        run.state != u"OUT_OF_MEMORY") {
        const bool isAsAsked = run.memoryAskedMb == 0 || run.memoryAskedMb == run.memoryMb;
        hints << (isAsAsked ? "It asked for " : "It was given ") + megabytes(run.memoryMb) +
                     " of memory, and used " + megabytes(usedMb) + ". With less, it could start sooner.";
    }
    // It cannot help being given more, such as both threads of a core.
    const int asked = run.cpusAsked > 0 ? std::min(run.cpusAsked, run.cpus) : run.cpus;
    const double busyCpus = run.cpuShare().value_or(1) * run.cpus;
    if (asked > 1 && busyCpus < 0.5 * asked) {
        const qint64 enough = std::max<qint64>(std::llround(std::ceil(busyCpus)), 1);
        hints << "It asked for " + counted(asked, "CPU") + ", and used " + percent(busyCpus / asked) +
                     " of their time, which " + grouped(enough) + " could have done.";
    }
    const qint64 elapsed = run.beforeResize + run.elapsed;
    if (run.state == u"COMPLETED" && run.limit >= 3600 && elapsed * 10 < run.limit) {
        hints << "It asked for " + spanInWords(run.limit) + ", and took " + spanInWords(elapsed) +
                     ". With a shorter limit, it could fill a gap in the schedule.";
    }
    return hints;
}

} // namespace hpcdeck::jobs
