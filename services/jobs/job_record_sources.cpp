#include "services/core/text.h"
#include "services/jobs/history.h"
#include "services/jobs/job_record.h"
#include "services/jobs/recorded_runs.h"
#include "services/jobs/runaways.h"
#include "services/jobs/stops.h"
#include "services/slurm/records.h"
#include "services/slurm/runs/field_reader.h"
#include "services/slurm/runs/sacct.h"
#include "services/slurm/values.h"

#include <QSet>

namespace hpcdeck::jobs {
namespace {

// Neither squeue nor sacct takes back a range of tasks as it prints one.
QString idToAskFor(const JobName& name)
{
    return name.id.contains('[') ? name.id.section('_', 0, 0) : name.id;
}

//     12.batch|xyz1batch|xyz11798533852|xyz1n1|xyz1
QList<slurm::Step> runningSteps(QByteArrayView text, const QByteArray& separator)
{
    QList<slurm::Step> steps;
    slurm::FieldReader reader(text, separator, "squeue -s");
    for (std::array<std::string_view, 4> fields; reader.next(fields);) {
        steps << slurm::Step{.id = slurm::textOf(fields[0]).section('.', 1),
                             .name = slurm::textOf(fields[1]),
                             .state = "RUNNING",
                             .nodeList = slurm::textOf(fields[3]),
                             .start = slurm::epochOf(fields[2])};
    }
    return steps;
}

void askForSteps(const slurm::Run& run, FromController& told, const Reader& reader)
{
    const QByteArray separator = slurm::newSeparator();
    const QString format = QString("%i~%j~%S~%N~").replace('~', separator);
    const QStringList squeue{"squeue", "-a", "-h", "-s", "-j", run.id, "-o", format};
    const slurm::Parts parts =
        reader.ask("part steps env SLURM_TIME_FORMAT=%s " + shellCommand(squeue).toUtf8());
    if (parts["steps"].status == 0) {
        told.steps = runningSteps(parts["steps"].out, separator);
    }
}

// A job that names several partitions has a line for each, and the first is taken:
//     1204|1000|0|54|150|0|0|0|0|cpu=12,mem=3
QList<std::pair<QString, qint64>> priorityPartsIn(QByteArrayView text)
{
    static const QStringList names{"age", "fair share",  "size", "partition",
                                   "QOS", "association", "site", "nice"};
    for (const QString& line : QString::fromUtf8(text).split('\n')) {
        const QStringList fields = line.split('|');
        if (fields.size() != names.size() + 1) {
            continue;
        }
        QList<std::pair<QString, qint64>> parts;
        for (qsizetype index = 0; index < names.size(); ++index) {
            parts.emplace_back(names[index], fields[index].toInt() * qint64(names[index] == "nice" ? -1 : 1));
        }
        for (const QString& resource : fields.last().split(',', Qt::SkipEmptyParts)) {
            parts.emplace_back(resource.section('=', 0, 0), resource.section('=', 1).toInt());
        }
        parts.removeIf([](const auto& part) { return part.second == 0; });
        return parts;
    }
    return {};
}

void askWhyItWaits(const slurm::Remembered& job, FromController& told, const Reader& reader)
{
    const bool isOfAssociation = job.reason.startsWith("Assoc");
    const bool isOfLimit = isOfAssociation || job.reason.startsWith("QOS") || job.reason.startsWith("Max");
    QString script =
        "part priority sprio -h -o '%A|%F|%J|%P|%Q|%B|%S|%N|%T' -j " + QString::number(job.run.number) + '\n';
    if (isOfLimit) {
        script += "part limits " +
                  shellCommand(slurm::queries::limitsCommand(isOfAssociation ? "assoc" : "qos")) + '\n';
        script += "part partition scontrol show partition " +
                  shellQuote(job.run.partition.section(',', 0, 0)) + '\n';
    }
    const slurm::Parts parts = reader.ask(script.toUtf8());
    told.priorityParts = priorityPartsIn(parts["priority"].out);
    told.isFirstComeFirstServed = parts["priority"].errors.contains("priority/basic");
    if (isOfLimit) {
        told.limits = slurm::queries::parseLimits(parts["limits"].out);
        told.partitionQos = slurm::textOf(slurm::Fields(parts["partition"].out)["QoS"]);
    }
}

QList<slurm::Run> storedRuns(const JobName& name, const Reader& reader)
{
    const QString id = idToAskFor(name);
    const store::Span ever{name.submitted, std::numeric_limits<quint32>::max()};
    QList<slurm::Run> runs = reader.services.endedJobs.runs(reader.cluster.name, ever, mostRuns);
    runs.removeIf(
        [&, number = id.toLongLong(), ofArray = id + '_', ofParts = id + '+'](const slurm::Run& run) {
            const bool hasNumber = number > 0 && run.number == number;
            return !hasNumber && run.id != id && !run.id.startsWith(ofArray) && !run.id.startsWith(ofParts);
        });
    runs.squeeze();
    return runs;
}

void askDatabase(const JobName& name, FromRecords& told, const Reader& reader)
{
    const RecordedRuns recorded = askForRuns(slurm::runsOfJob(idToAskFor(name)), reader, true);
    told.hasAccounting = !slurm::lacksAccounting(recorded.sacct);
    if (told.hasAccounting && recorded.sacct.status != 0) {
        throw slurm::databaseFailure(recorded.sacct);
    }
    told.runs = recorded.runs;
}

// The store may have a whole code from when the controller still knew the job.
void takeStoredExitCodes(QList<slurm::Run>& runs, const Reader& reader)
{
    QHash<QString, slurm::Run*> cut;
    QSet<qint64> hours;
    for (slurm::Run& run : runs) {
        if (run.exit.mayBeCut) {
            cut[run.key()] = &run;
            hours << store::startOfHour(run.end);
        }
    }
    for (const qint64 hour : std::as_const(hours)) {
        const store::Span span{hour, hour + store::EndedJobs::secondsPerHour - 1};
        for (const slurm::Run& stored : reader.services.endedJobs.runs(reader.cluster.name, span, mostRuns)) {
            slurm::Run* run = cut.value(stored.key());
            if (run != nullptr && stored.exit.code % slurm::Exit::cutOff == run->exit.code) {
                run->exit = stored.exit;
            }
        }
    }
}

bool hasRunUnknownTo(const FromController& controller, const QList<slurm::Run>& recorded)
{
    QSet<QString> known;
    for (const slurm::Remembered& job : controller.jobs) {
        known << job.run.key();
    }
    return !controller.failure && std::any_of(recorded.begin(), recorded.end(), [&](const slurm::Run& run) {
        return run.start > 0 && run.end == 0 && !known.contains(run.key());
    });
}

//     12.batch|cpu=00:00:03,energy=0,mem=11575296
void askForUse(const slurm::Run& run, FromRecords& told, const Reader& reader)
{
    const QStringList sstat{"sstat",
                            "-a",
                            "-n",
                            "-P",
                            "--noconvert",
                            "-o",
                            "JobID,TRESUsageInTot",
                            "-j",
                            QString::number(run.number)};
    const slurm::Parts parts = reader.ask("limit=10\n" + reader.partAsOperator("use", sstat));
    for (const QByteArray& line : parts["use"].out.toByteArray().split('\n')) {
        const QByteArrayList fields = line.split('|');
        if (fields.size() == 2) {
            told.usedSoFar[QString::fromUtf8(fields[0]).section('.', 1)] =
                slurm::measuredIn(slurm::viewOf(fields[1]));
        }
    }
}

void askForCancellers(FromRecords& told, const Reader& reader)
{
    QStringList uids;
    for (const slurm::Run& run : std::as_const(told.runs)) {
        if (run.cancelledBy >= 0 && !uids.contains(QString::number(run.cancelledBy))) {
            uids << QString::number(run.cancelledBy);
        }
    }
    if (uids.isEmpty()) {
        return;
    }
    const slurm::Parts parts = reader.ask("part users getent passwd " + uids.mid(0, 20).join(' ').toUtf8() +
                                          " | sed -E 's/^([^:]*):[^:]*:([0-9]+):.*/\\1:\\2/'");
    for (const QString& line : QString::fromUtf8(parts["users"].out).split('\n', Qt::SkipEmptyParts)) {
        told.cancellers[line.section(':', 1).toLongLong()] = line.section(':', 0, 0);
    }
}

} // namespace

FromController askController(const JobName& name, const Reader& reader)
{
    FromController told{.now = QDateTime::currentSecsSinceEpoch()};
    if (reader.slurm == nullptr) {
        return told;
    }
    try {
        const QByteArray separator = slurm::newSeparator();
        const slurm::Parts parts =
            reader.ask("part clock date +%s\n" +
                       slurm::rememberedPart("jobs", {"-t", "all", "-j", idToAskFor(name)}, separator));
        told.now = parts["clock"].out.trimmed().toUInt();
        const slurm::Part squeue = parts["jobs"];
        if (squeue.status != 0 && squeue.failure().topic() != Error::Topic::UnknownJob) {
            throw squeue.failure();
        }
        told.jobs = slurm::parseRemembered(squeue.out, separator);
        const Stops stops(reader);
        for (slurm::Remembered& job : told.jobs) {
            stops.mark(job.run);
        }

        const std::optional<slurm::Remembered> job = jobRecordOf(name, told, {}).queued;
        if (job && job->run.state == u"PENDING") {
            askWhyItWaits(*job, told, reader);
        } else if (job && !job->run.hasEnded()) {
            askForSteps(job->run, told, reader);
        }
    } catch (const Error& error) {
        reader.progress.throwIfCancelled();
        told.failure = error;
    }
    return told;
}

FromRecords askRecords(const JobName& name, const FromController& controller, const Reader& reader)
{
    FromRecords told;
    try {
        if (reader.slurm != nullptr) {
            askDatabase(name, told, reader);
            takeStoredExitCodes(told.runs, reader);
            if (hasRunUnknownTo(controller, told.runs)) {
                markRunaways(told.runs, reader);
            }
            askForCancellers(told, reader);
        }
        if (const auto job = jobRecordOf(name, controller, {}).queued; job && job->run.state == u"RUNNING") {
            askForUse(job->run, told, reader);
        }
    } catch (const Error& error) {
        reader.progress.throwIfCancelled();
        told.failure = error;
    }
    if (told.runs.isEmpty()) {
        told.runs = storedRuns(name, reader);
    }
    const Stops stops(reader);
    for (slurm::Run& run : told.runs) {
        stops.mark(run);
    }
    return told;
}

} // namespace hpcdeck::jobs
