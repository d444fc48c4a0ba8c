#include "services/core/error.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/records.h"
#include "services/slurm/values.h"

#include <array>

namespace hpcdeck::slurm::queries {
namespace {

using std::string_view;

enum JobField {
    Id,
    User,
    Account,
    State,
    PartitionName,
    Reason,
    NodeList,
    Dependency,
    Elapsed,
    Limit,
    NodeCount,
    Cpus,
    Priority,
    Submit,
    Start,
    End,
    Resources,
    PerJob,
    PerNode,
    PerTask,
    TaskCount,
    Name,
    JobFieldCount
};

// In the order of JobField. A job's name can hold anything, so the separator has to be unguessable.
QString jobFormat()
{
    QStringList fields{"JobArrayID", "UserName",   "Account",      "State",         "Partition",
                       "Reason",     "NodeList",   "Dependency",   "TimeUsed",      "TimeLimit",
                       "NumNodes",   "NumCPUs",    "PriorityLong", "SubmitTime",    "StartTime",
                       "EndTime",    "tres-alloc", "tres-per-job", "tres-per-node", "tres-per-task",
                       "NumTasks",   "Name"};
    for (QString& field : fields) {
        field += QString(":") + Query::separator;
    }
    return fields.join(',');
}

// Slurm counts GPUs among a job's resources only where the site accounts for them. Elsewhere its request
// tells.
int gpusOfJob(const std::array<string_view, JobFieldCount>& fields, int nodes)
{
    if (const std::optional<int> counted = gpusInTres(fields[Resources])) {
        return *counted;
    }
    const qint64 most = std::max({gpusAsked(fields[PerJob]), gpusAsked(fields[PerNode]) * nodes,
                                  gpusAsked(fields[PerTask]) * countOf(fields[TaskCount])});
    return static_cast<int>(std::min<qint64>(most, std::numeric_limits<int>::max()));
}

Job jobOf(const std::array<string_view, JobFieldCount>& fields)
{
    const int nodes = countOf(fields[NodeCount].substr(0, fields[NodeCount].find('-')));
    return {.id = textOf(fields[Id]),
            .name = QString::fromUtf8(QByteArrayView(fields[Name])),
            .user = textOf(fields[User]),
            .account = textOf(fields[Account]),
            .state = textOf(fields[State]),
            .partition = textOf(fields[PartitionName]),
            .reason = textOf(fields[Reason]),
            .nodeList = textOf(fields[NodeList]),
            .dependency = textOf(fields[Dependency]),
            .elapsed = textOf(fields[Elapsed]),
            .timeLimit = textOf(fields[Limit]),
            .nodes = nodes,
            .cpus = countOf(fields[Cpus]),
            .gpus = gpusOfJob(fields, nodes),
            .memoryMb = memoryInTres(fields[Resources]),
            .priority = numberOf<qint64>(fields[Priority]).value_or(0),
            .tasks = tasksInJobId(textOf(fields[Id])),
            .submitted = slurmTime(fields[Submit]),
            .start = slurmTime(fields[Start]),
            .end = slurmTime(fields[End])};
}

QList<Job> parseJobs(const Reply& reply)
{
    QList<Job> jobs;
    const string_view mark(reply.separator.constData(), static_cast<size_t>(reply.separator.size()));
    string_view text(reply.text.data(), static_cast<size_t>(reply.text.size()));
    while (text.find_first_not_of("\r\n") != string_view::npos) {
        text.remove_prefix(text.find_first_not_of("\r\n"));
        std::array<string_view, JobFieldCount> fields;
        for (string_view& field : fields) {
            const size_t end = text.find(mark);
            field = text.substr(0, end);
            if (end == string_view::npos || fields[Id].empty() || fields[Id].front() < '0' ||
                fields[Id].front() > '9') {
                throw Error("Slurm's answer cannot be read.", "The list of jobs is cut off or garbled.",
                            "Run `squeue` on the cluster to see what it prints.");
            }
            text.remove_prefix(end + mark.size());
        }
        jobs << jobOf(fields);
    }
    return jobs;
}

} // namespace

const QueryOf<Job>& jobs()
{
    static const QueryOf<Job> query({.name = "jobs",
                                     .program = "squeue",
                                     .options = {"-a", "-h"},
                                     .request = {"-O", jobFormat()},
                                     .restingPace = std::chrono::seconds(10),
                                     .canBeKept = true,
                                     .essential = true},
                                    parseJobs);
    return query;
}

} // namespace hpcdeck::slurm::queries
