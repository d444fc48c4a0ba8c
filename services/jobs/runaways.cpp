#include "services/jobs/runaways.h"

#include "services/core/text.h"
#include "services/jobs/recorded_runs.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/runs/field_reader.h"
#include "services/slurm/runs/sacct.h"

#include <QSet>

#include <array>

namespace hpcdeck::jobs {
namespace {

bool seemsToRun(const slurm::Run& run)
{
    return run.start > 0 && run.end == 0 && (run.state == u"RUNNING" || run.state == u"SUSPENDED");
}

// Those of the runs that the controller does not list. None where it does not answer.
QList<slurm::Run> unknownToController(QList<slurm::Run> runs, const Reader& reader)
{
    const slurm::Parts parts =
        reader.ask("(limit=10; part known env SLURM_TIME_FORMAT=%s squeue -a -h -t all -o '%A|%V|')");
    if (parts["known"].status != 0) {
        return {};
    }
    QHash<qint64, qint64> submissions;
    slurm::FieldReader rows(parts["known"].out, "|", "squeue");
    for (std::array<std::string_view, 2> fields; rows.next(fields);) {
        submissions[slurm::epochOf(fields[0])] = slurm::epochOf(fields[1]);
    }
    // A resize moves the submission in the database, and a requeue moves it in the controller.
    runs.removeIf([&](const slurm::Run& run) {
        return submissions.contains(run.number) && submissions[run.number] <= run.submitted;
    });
    return runs;
}

// Whether its list had every job, and the database has heard all that it knows.
bool isControllerConclusive(const Reader& reader)
{
    const slurm::Query& privacy = slurm::queries::privacy();
    const slurm::Parts parts = reader.ask(
        "(limit=5; part privacy " + shellCommand(QStringList(privacy.program) + privacy.options).toUtf8() +
        "\npart queue sh -c 'sdiag | sed -n \"s/^DBD Agent queue size: *//p\"')");
    const auto hidden = std::any_cast<QList<QString>>(privacy.parse({parts["privacy"].out}));
    return parts["privacy"].status == 0 && !hidden.contains("jobs") &&
           parts["queue"].out.trimmed() == QByteArrayView("0");
}

} // namespace

void markRunaways(QList<slurm::Run>& runs, const Reader& reader)
{
    QList<slurm::Run> suspects;
    std::copy_if(runs.cbegin(), runs.cend(), std::back_inserter(suspects), seemsToRun);
    if (!suspects.isEmpty()) {
        suspects = unknownToController(suspects, reader);
    }
    if (suspects.isEmpty() || !isControllerConclusive(reader)) {
        return;
    }

    // One may have ended, and been forgotten, since the database was asked.
    QSet<QString> stillRunning;
    for (const QStringList& ids : idListsOf(suspects)) {
        for (const slurm::Run& run : requireRuns(slurm::runsOfJob(ids.join(',')) << "-X", reader)) {
            if (seemsToRun(run)) {
                stillRunning << run.key();
            }
        }
    }
    QSet<QString> runaways;
    for (const slurm::Run& run : std::as_const(suspects)) {
        runaways << run.key();
    }
    runaways.intersect(stillRunning);
    for (slurm::Run& run : runs) {
        if (runaways.contains(run.key())) {
            run.state = "RUNAWAY";
        }
    }
}

QList<slurm::Run> findRunaways(qint64 now, const Reader& reader)
{
    QList<slurm::Run> runs = requireRuns(slurm::runningAt(now) << "-X", reader);
    markRunaways(runs, reader);
    runs.removeIf([](const slurm::Run& run) { return run.state != u"RUNAWAY"; });
    return runs;
}

QString runawaysInWords(const QList<slurm::Run>& runaways)
{
    constexpr qsizetype mostNamed = 12;
    QStringList ids;
    for (const slurm::Run& run : runaways.mid(0, mostNamed)) {
        ids << run.id;
    }
    if (runaways.size() == 1) {
        return "Job " + ids.first() + " is a runaway";
    }
    const qsizetype others = runaways.size() - ids.size();
    return "Jobs " + ids.join(", ") + (others > 0 ? " and " + grouped(others) + " more" : QString()) +
           " are runaways";
}

Finding findingOfRunaways(const QList<slurm::Run>& runaways)
{
    qint64 cpuSeconds = 0;
    for (const slurm::Run& run : runaways) {
        cpuSeconds += run.elapsed * run.cpus;
    }
    return {.severity = Severity::Warning,
            .subject = "slurmdbd",
            .message = runawaysInWords(runaways) + ": running in the database, and unknown to the controller",
            .advice = runawayAdvice,
            .evidence = "That adds " + counted(cpuSeconds / 3600, "CPU hour") + " to Slurm's reports so far.",
            .kind = "runaway-jobs"};
}

} // namespace hpcdeck::jobs
