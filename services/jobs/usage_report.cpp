#include "services/jobs/usage_report.h"

#include "services/jobs/recorded_runs.h"
#include "services/jobs/runaways.h"
#include "services/jobs/stops.h"
#include "services/slurm/runs/field_reader.h"
#include "services/slurm/runs/remembered.h"
#include "services/slurm/runs/sacct.h"

namespace hpcdeck::jobs {
namespace {

// The runs that were under way at that time, and have ended later or not at all.
QList<slurm::Run> unfinishedInDatabase(qint64 time, qint64 now, const Reader& reader)
{
    QList<slurm::Run> found = requireRuns(slurm::runningAt(time) << "-X", reader);
    if (time < now) {
        found << requireRuns({"-X", "-s", "SUSPENDED"}, reader);
    }
    QMap<std::pair<qint64, QString>, slurm::Run> byStart;
    for (const slurm::Run& run : std::as_const(found)) {
        if (run.start <= time && (run.end == 0 || run.end > time)) {
            byStart[{run.start, run.key()}] = run;
        }
    }
    QList<slurm::Run> runs = byStart.values();
    addEarlierSteps(runs, time, reader);
    markRunaways(runs, reader);
    return runs;
}

QList<slurm::Run> unfinishedOnController(const Reader& reader)
{
    const QByteArray separator = slurm::newSeparator();
    const slurm::Parts parts = reader.ask(slurm::rememberedPart("runs", {"-t", "R,S"}, separator));
    if (parts["runs"].status != 0) {
        throw parts["runs"].failure();
    }
    QList<slurm::Run> runs;
    for (const slurm::Remembered& job : slurm::parseRemembered(parts["runs"].out, separator)) {
        runs << job.run;
    }
    return runs;
}

QHash<QString, qint64> suspensionsUntil(qint64 time, const QList<slurm::Run>& runs, const Reader& reader)
{
    qint64 from = time;
    for (const slurm::Run& run : runs) {
        from = std::min(from, run.start);
    }
    QHash<QString, qint64> suspensions;
    for (const QStringList& ids : idListsOf(runs)) {
        const QByteArray separator = slurm::newSeparator();
        const QStringList options = slurm::runsOfJobs(ids, from, time) + slurm::suspensionFormat(separator);
        const slurm::Parts parts = reader.ask(slurm::sacctPart("suspensions", options));
        if (parts["suspensions"].status != 0) {
            throw slurm::databaseFailure(parts["suspensions"]);
        }
        suspensions.insert(slurm::parseSuspensions(parts["suspensions"].out, separator));
    }
    return suspensions;
}

// After Slurm's first failure it is asked no more, and the report names that failure.
void askUnlessFailed(History& history, const Reader& reader, const std::function<void()>& ask)
{
    try {
        if (reader.slurm != nullptr && !history.failure) {
            ask();
        }
    } catch (const Error& error) {
        reader.progress.throwIfCancelled();
        history.failure = error;
    }
}

} // namespace

QString UsageReport::caveat() const
{
    if (runaways.isEmpty()) {
        return history.caveat();
    }
    const QString leftOut = runawaysInWords(runaways) +
                            ": running in the database, and unknown to the controller. That time is left out "
                            "here, though sreport counts it. " +
                            runawayAdvice;
    return (history.caveat() + ' ' + leftOut).trimmed();
}

void storeRunningAsEnded(const History& history, const Reader& reader)
{
    QList<slurm::Run> runs = history.source.hasAccounting
                                 ? unfinishedInDatabase(history.now, history.now, reader)
                                 : unfinishedOnController(reader);
    runs.removeIf([](const slurm::Run& run) { return run.end > 0 || run.state == u"RUNAWAY"; });
    for (slurm::Run& run : runs) {
        run.end = history.now;
        run.state = "CLUSTER_STOPPED";
    }
    reader.services.endedJobs.add(reader.cluster.name, runs);
}

UsageReport readUsage(UsageQuestion question, const Reader& reader)
{
    const store::EndedJobs& stored = reader.services.endedJobs;
    store::Span& period = question.period;
    Descriptor untrimmed = store::EndedJobs::postponeTrimming();
    UsageReport report{.history = updateHistory(period, std::numeric_limits<qint64>::max(), reader)};
    History& history = report.history;
    const bool hasAccounting = history.source.hasAccounting;
    period.until = std::min(period.until, history.now);

    QList<slurm::Run> unfinished;
    askUnlessFailed(history, reader, [&] {
        unfinished = hasAccounting ? unfinishedInDatabase(period.until, history.now, reader)
                                   : unfinishedOnController(reader);
    });

    const Stops stops(reader);
    UsageTally tally(question, history.now);
    const auto add = [&](slurm::Run& run) {
        stops.mark(run);
        if (run.state == u"RUNAWAY") {
            report.runaways << run;
        } else {
            tally.add(run);
        }
    };
    // Without accounting, only the store has the runs that ended after the period.
    stored.forEachRun(reader.cluster.name, {period.from, hasAccounting ? period.until : history.now}, add);
    std::for_each(unfinished.begin(), unfinished.end(), add);
    untrimmed = Descriptor();
    stored.trim(reader.cluster.name);

    report.sums = tally.finish([&](const QList<slurm::Run>& runs, qint64 time) {
        QHash<QString, qint64> suspensions;
        if (hasAccounting) {
            askUnlessFailed(history, reader, [&] { suspensions = suspensionsUntil(time, runs, reader); });
        }
        return suspensions;
    });
    if (question.key == &slurm::Run::account) {
        updateAccountTree(history, reader);
        addSubAccounts(report.sums.rows, history.parents());
    }
    return report;
}

} // namespace hpcdeck::jobs
