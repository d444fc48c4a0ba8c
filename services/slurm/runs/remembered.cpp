#include "services/slurm/runs/remembered.h"

#include "services/core/text.h"
#include "services/slurm/records.h"
#include "services/slurm/runs/field_reader.h"
#include "services/slurm/runs/output_path.h"
#include "services/slurm/values.h"

#include <array>

namespace hpcdeck::slurm {
namespace {

struct Queued {
    enum Field {
        Id,
        Number,
        User,
        Account,
        Partition,
        Qos,
        State,
        Status,
        Submit,
        Eligible,
        Start,
        End,
        Elapsed,
        Limit,
        Nodes,
        Cpus,
        Resources,
        PerJob,
        PerNode,
        PerTask,
        Tasks,
        NodeList,
        Name,
        Folder,
        Output,
        Errors,
        BatchHost,
        IsBatch,
        Reason,
        Dependency,
        Reservation,
        PlannedNodes,
        Priority,
        Restarts,
        Count
    };
    static constexpr auto names =
        "JobArrayID JobID UserName Account Partition QOS State exit_code SubmitTime EligibleTime StartTime "
        "EndTime TimeUsed TimeLimit NumNodes NumCPUs tres-alloc tres-per-job tres-per-node tres-per-task "
        "NumTasks NodeList Name WorkDir StdOut StdErr BatchHost BatchFlag Reason Dependency Reservation "
        "SchedNodes PriorityLong RestartCnt";
    using Fields = std::array<std::string_view, Count>;
};

Run queuedRun(const Queued::Fields& fields, FieldReader& reader)
{
    const int nodes = countOf(fields[Queued::Nodes].substr(0, fields[Queued::Nodes].find('-')));
    const JobGpus gpus{fields[Queued::Resources],
                       fields[Queued::PerJob],
                       fields[Queued::PerNode],
                       fields[Queued::PerTask],
                       nodes,
                       countOf(fields[Queued::Tasks])};
    Run run{.id = textOf(fields[Queued::Id]),
            .number = numberOf<qint64>(fields[Queued::Number]).value_or(0),
            .name = reader.shared(fields[Queued::Name]),
            .user = reader.shared(fields[Queued::User]),
            .account = reader.shared(fields[Queued::Account]),
            .partition = reader.shared(fields[Queued::Partition]),
            .qos = reader.shared(fields[Queued::Qos]),
            .state = reader.shared(fields[Queued::State]),
            .nodeList = reader.shared(fields[Queued::NodeList]),
            .nodes = nodes,
            .cpus = countOf(fields[Queued::Cpus]),
            .gpus = gpus.count(),
            .memoryMb = memoryInTres(fields[Queued::Resources]).value_or(0),
            .submitted = epochOf(fields[Queued::Submit]),
            .eligible = epochOf(fields[Queued::Eligible]),
            .elapsed = secondsIn(textOf(fields[Queued::Elapsed])).value_or(0),
            .limit = secondsIn(textOf(fields[Queued::Limit])).value_or(0),
            .exit = Exit::in(fields[Queued::Status])};

    // Until they have come, both times are estimates. A job that never ran is given its end as its start.
    const bool hasRun = run.state != u"PENDING" && (!run.nodeList.isEmpty() || run.elapsed > 0);
    run.start = hasRun ? epochOf(fields[Queued::Start]) : 0;
    run.end = endStates().contains(run.state) ? epochOf(fields[Queued::End]) : 0;

    if (fields[Queued::IsBatch] != "0") {
        const OutputPlace place{textOf(fields[Queued::Folder]), textOf(fields[Queued::BatchHost])};
        run.outputPath = outputPathOf(textOf(fields[Queued::Output]), run, place);
        const QString errors = textOf(fields[Queued::Errors]);
        run.errorPath = errors.isEmpty() ? run.outputPath : outputPathOf(errors, run, place);
    }
    return run;
}

} // namespace

QByteArray rememberedPart(const QByteArray& name, const QStringList& options, const QByteArray& separator)
{
    const QString format = QString(Queued::names).replace(' ', ':' + separator + ',') + ':' + separator;
    return "part " + name + " env SLURM_TIME_FORMAT=%s squeue -a -h " +
           shellCommand(options + QStringList{"-O", format}).toUtf8() + '\n';
}

QList<Remembered> parseRemembered(QByteArrayView text, const QByteArray& separator)
{
    QList<Remembered> jobs;
    FieldReader reader(text, separator, "squeue");
    for (Queued::Fields fields; reader.next(fields);) {
        const bool isPending = fields[Queued::State] == "PENDING";
        jobs << Remembered{.run = queuedRun(fields, reader),
                           .reason = reader.shared(fields[Queued::Reason]),
                           .dependency = reader.shared(fields[Queued::Dependency]),
                           .reservation = reader.shared(fields[Queued::Reservation]),
                           .plannedNodes = reader.shared(fields[Queued::PlannedNodes]),
                           .plannedStart = isPending ? epochOf(fields[Queued::Start]) : 0,
                           .priority = numberOf<qint64>(fields[Queued::Priority]).value_or(0),
                           .restarts = countOf(fields[Queued::Restarts]),
                           .isBatch = fields[Queued::IsBatch] != "0"};
    }
    return jobs;
}

QStringList endedJobs()
{
    return {"-t", "BF,CA,CD,DL,F,NF,OOM,PR,TO"};
}

} // namespace hpcdeck::slurm
