#include "services/monitor/scheduler_findings.h"

#include "services/core/text.h"

namespace hpcdeck::monitor {
namespace {

using slurm::queries::Statistics;

constexpr qint64 microsecondsPerSecond = 1'000'000;

QString cycleInWords(qint64 microseconds)
{
    return QString::number(static_cast<double>(microseconds) / microsecondsPerSecond, 'f', 1) + " s";
}

// The thresholds follow Slurm's defaults: 256 threads, max_sched_time of 2 s and bf_max_time of 30 s.
std::optional<Finding> slowness(const Statistics& now)
{
    Finding finding{.severity = Severity::Warning, .subject = "slurmctld", .kind = "slow-scheduler"};
    if (now["Server thread count"] >= 200) {
        finding.message = "The controller is overloaded";
        finding.evidence = "It serves " + counted(now["Server thread count"], "request") + " at once.";
        finding.advice = "The view Requests shows which users send the most requests.";
    } else if (std::min(now["main: Last cycle"], now["main: Mean cycle"]) >= microsecondsPerSecond) {
        finding.message = "The scheduler is slow, and holds up every command meanwhile";
        finding.evidence = "Its last cycle took " + cycleInWords(now["main: Last cycle"]) +
                           ", and the mean is " + cycleInWords(now["main: Mean cycle"]) + '.';
        finding.advice = "Lower default_queue_depth, or set defer, in SchedulerParameters.";
    } else if (now["backfill: Last cycle"] >= 29 * microsecondsPerSecond &&
               2 * now["backfill: Last depth cycle"] < now["backfill: Last queue length"]) {
        finding.message = "Backfill does not reach the end of the queue";
        finding.evidence = "Its last cycle took " + cycleInWords(now["backfill: Last cycle"]) +
                           ", and looked at " + grouped(now["backfill: Last depth cycle"]) + " of " +
                           counted(now["backfill: Last queue length"], "job") + '.';
        finding.advice = "Set bf_continue, or raise bf_resolution, in SchedulerParameters.";
    } else {
        return std::nullopt;
    }
    return finding;
}

std::optional<Finding> accountingBacklog(const Statistics& now, const store::Counts& earlier)
{
    constexpr qint64 alwaysTooLong = 2000;
    constexpr qint64 tooLongToLast = 20;
    const qint64 waiting = now.accountingQueue();
    const bool lasts = earlier.accountingQueue >= tooLongToLast && waiting >= earlier.accountingQueue;
    if (!lasts && waiting < alwaysTooLong) {
        return std::nullopt;
    }
    const QString before = earlier.time == 0 ? QString()
                                             : ", and " + grouped(earlier.accountingQueue) + " did " +
                                                   duration(now.time - earlier.time) + " before";
    return Finding{
        Severity::Warning,
        "slurmdbd",
        "The accounting queue is growing",
        "See whether slurmdbd and its database run. At MaxDBDMsgs, the controller starts to drop records.",
        counted(waiting, "record") + " wait in the controller" + before + '.',
        "accounting-queue"};
}

QList<Finding> floods(const Statistics& now, const store::Counts& earlier)
{
    constexpr qint64 mostPerSecond = 20;
    const qint64 seconds = now.time - earlier.time;
    // Less than a minute's worth is a burst, such as a sweep that is submitted job by job.
    const qint64 most = mostPerSecond * std::max<qint64>(seconds, 60);
    QList<Finding> findings;
    for (const slurm::queries::UserRequests& user : now.users) {
        const qint64 added = user.count - earlier.requests.value(user.user).toInteger();
        // Those two are Slurm's own daemons.
        if (user.user != u"root" && user.user != u"slurm" && added >= most) {
            findings << Finding{Severity::Warning,
                                user.user,
                                user.user + " floods the controller with requests",
                                "Check whether that user runs squeue or sbatch in a loop. From Slurm 23.02 "
                                "on, rl_enable in SlurmctldParameters limits each user's request rate.",
                                counted(added, "request") + " in " + duration(seconds) + ", which is " +
                                    grouped(added / seconds) + " a second.",
                                "request-flood"};
        }
    }
    return findings;
}

} // namespace

store::Counts countsOf(const Statistics& statistics)
{
    store::Counts counts{statistics.time, statistics.accountingQueue()};
    for (const slurm::queries::UserRequests& user : statistics.users) {
        counts.requests[user.user] = user.count;
    }
    return counts;
}

bool areWorthKeeping(const Statistics& statistics, const store::Counts& earlier)
{
    return std::abs(statistics.time - earlier.time) >= 60;
}

QList<Finding> findingsOnScheduler(const Statistics& now, const store::Counts& earlier)
{
    const qint64 seconds = now.time - earlier.time;
    const bool canCompare = earlier.time > 0 && seconds >= 10 && seconds <= 3600;
    QList<Finding> findings = canCompare ? floods(now, earlier) : QList<Finding>();
    for (const auto& finding :
         {slowness(now), accountingBacklog(now, canCompare ? earlier : store::Counts())}) {
        if (finding) {
            findings << *finding;
        }
    }
    return findings;
}

} // namespace hpcdeck::monitor
