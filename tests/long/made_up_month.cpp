#include "made_up_month.h"

#include "services/core/files.h"
#include "services/core/text.h"
#include "tests/support/suites.h"

namespace hpcdeck {
namespace {

constexpr qint64 secondsOfHour = 3600;
constexpr qint64 longestMadeUpRun = 30 * secondsOfHour;

constexpr auto accountsScript = R"sh(
sacctmgr -i add account physics,biology
sacctmgr -i add account optics,plasma parent=physics
sacctmgr -i add account lasers parent=optics
sacctmgr -i add user daemon,games,mail account=physics,biology,plasma,lasers
)sh";

QString sqlRow(const auto&... values)
{
    return '(' + QStringList{QVariant(values).toString()...}.join(',') + ')';
}

} // namespace

MadeUpMonth::MadeUpMonth(quint32 seed, const store::Span& span) : m_random(seed), m_span(span)
{
    constexpr int submissions = 1200;
    const QStringList users{"daemon", "games", "mail"};
    const QStringList accounts{"physics", "biology", "plasma", "lasers"};
    qint64 number = 1000;
    for (int count = 0; count < submissions; ++count) {
        Record job{.user = users[upTo(2)],
                   .account = accounts[upTo(3)],
                   .submitted = span.from + upTo(span.until - span.from - 3 * longestMadeUpRun)};
        // As in Slurm, the last task keeps the array's number.
        const qint64 tasks = upTo(5) == 0 ? 2 + upTo(4) : 0;
        const qint64 first = ++number;
        for (qint64 task = 1; task <= std::max<qint64>(tasks, 1); ++task) {
            job.number = task < tasks ? ++number : first;
            job.id = QString::number(first) + (tasks > 0 ? '_' + QString::number(task) : QString());
            addJob(job);
        }
    }
}

qint64 MadeUpMonth::anyLength()
{
    const QList<qint64> longest{120, secondsOfHour, 6 * secondsOfHour, longestMadeUpRun};
    return 20 + upTo(longest[upTo(3)]);
}

void MadeUpMonth::addJob(Record job)
{
    const int cpus = 2 << upTo(3);
    job.start = job.submitted + upTo(secondsOfHour);
    job.end = job.start + anyLength();
    qint64 recordedStart = job.start;
    const qint64 fate = upTo(9);
    if (fate == 0) {
        // In the hour of a resize, sreport counts both sizes for the time before it. On the hour there is
        // none.
        job.end = store::startOfHour(job.end) + secondsOfHour;
        job.isResized = true;
        addRun(job, Resizing, cpus, job.start);
        job.submitted = job.start = job.end;
        job.end = job.start + anyLength();
    } else if (fate <= 2) {
        addRun(job, fate == 1 ? Requeued : NodeFail, cpus, job.start);
        job.submitted = job.end + 1;
        recordedStart = job.start = job.submitted + upTo(secondsOfHour);
        job.end = job.start + anyLength();
    }
    // Slices and periods start on the hour, so some runs end just there.
    job.end = upTo(9) == 0 ? store::startOfHour(job.end) + secondsOfHour : job.end;
    const QList<State> ends{Completed, Completed, Completed, Failed, Cancelled};
    addRun(job, ends[upTo(4)], job.isResized ? cpus / 2 : cpus, recordedStart);
}

void MadeUpMonth::addRun(Record run, State state, int cpus, qint64 recordedStart)
{
    constexpr qint64 noTask = 4'294'967'294;
    const qint64 row = 100'000 + m_records.size();
    const bool isTask = run.id.contains('_');
    m_runs << sqlRow(row, run.number, isTask ? run.id.section('_', 0, 0).toLongLong() : 0,
                     isTask ? run.id.section('_', 1).toLongLong() : noTask, QString('"' + run.user + '"'),
                     QString('"' + run.account + '"'), int(state), state == Failed ? (1 + upTo(99)) * 256 : 0,
                     cpus, run.submitted, recordedStart, run.end);
    if (!run.isResized) {
        run.peakMegabytes = addSteps(row, run);
    }
    if (upTo(4) == 0) {
        addSuspensions(row, run);
    }
    m_records << run;
}

// The script runs throughout, and starts rounds of steps that run side by side. Returns the peak of memory.
qint64 MadeUpMonth::addSteps(qint64 row, const Record& run)
{
    constexpr qint64 megabytesOfScript = 5;
    m_steps << sqlRow(row, -1, run.start, run.end, 1, megabytesOfScript);
    qint64 peak = 0;
    qint64 start = run.start;
    for (qint64 rounds = upTo(3), step = 0; rounds > 0 && start < run.end; --rounds) {
        const qint64 end = start + 1 + upTo((run.end - start - 1) / 2);
        qint64 together = 0;
        for (qint64 count = 1 + upTo(2); count > 0; --count) {
            const qint64 megabytes = 1 + upTo(2000);
            m_steps << sqlRow(row, step++, start, end, 1 + upTo(end - start), megabytes);
            together += megabytes;
        }
        peak = std::max(peak, together);
        start = end;
    }
    return megabytesOfScript + peak;
}

void MadeUpMonth::addSuspensions(qint64 row, const Record& run)
{
    qint64 time = run.start;
    for (qint64 count = 1 + upTo(2); count > 0 && run.end - time > 4; --count) {
        const qint64 start = time + 1 + upTo((run.end - time) / 3);
        time = start + 1 + upTo((run.end - start - 1) / 2);
        m_suspensions << sqlRow(row, start, time);
    }
}

QString MadeUpMonth::script() const
{
    const QString given = "INSERT INTO given_runs VALUES " + m_runs.join(',') +
                          "; INSERT INTO given_steps VALUES " + m_steps.join(',') +
                          "; INSERT INTO given_suspensions VALUES " + m_suspensions.join(',') + ';';
    return QString(accountsScript) + "from=" + QString::number(m_span.from) + " given=" + shellQuote(given) +
           '\n' + readText(fixture("../support/given_jobs.sh"));
}

} // namespace hpcdeck
