#include "services/core/error.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/records.h"
#include "services/slurm/values.h"

#include <array>
#include <span>

#include <QtConcurrent>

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
    TimeLimit,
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

// What people write can hold anything, so those fields end with the unguessable separator. A bar ends the
// others, which keeps a long queue's text short.
bool isFreeText(int field)
{
    return field == User || field == Account || field == PartitionName || field == Reason ||
           field == PerJob || field == PerNode || field == PerTask || field == Name;
}

// In the order of JobField.
QString jobFormat()
{
    QStringList fields{"JobArrayID", "UserName",   "Account",      "State",         "Partition",
                       "Reason",     "NodeList",   "Dependency",   "TimeUsed",      "TimeLimit",
                       "NumNodes",   "NumCPUs",    "PriorityLong", "SubmitTime",    "StartTime",
                       "EndTime",    "tres-alloc", "tres-per-job", "tres-per-node", "tres-per-task",
                       "NumTasks",   "Name"};
    for (int field = 0; field < JobFieldCount; ++field) {
        fields[field] += ':' + QString(isFreeText(field) ? Query::separator : "|");
    }
    return fields.join(',');
}

// Most jobs repeat the texts of the one before them, and can share those.
class Repeats {
public:
    const QString& textIn(JobField field, string_view raw)
    {
        auto& [lastRaw, lastText] = m_last[field];
        if (raw != lastRaw) {
            lastRaw = raw;
            lastText = textOf(raw);
        }
        return lastText;
    }

private:
    std::array<std::pair<string_view, QString>, JobFieldCount> m_last;
};

Job jobOf(const std::array<string_view, JobFieldCount>& fields, Repeats& repeats)
{
    const QString id = textOf(fields[Id]);
    const int nodes = countOf(fields[NodeCount].substr(0, fields[NodeCount].find('-')));
    const JobGpus gpus{fields[Resources], fields[PerJob], fields[PerNode],
                       fields[PerTask],   nodes,          countOf(fields[TaskCount])};
    return {.id = id,
            .name = QString::fromUtf8(QByteArrayView(fields[Name])),
            .user = repeats.textIn(User, fields[User]),
            .account = repeats.textIn(Account, fields[Account]),
            .state = repeats.textIn(State, fields[State]),
            .partition = repeats.textIn(PartitionName, fields[PartitionName]),
            .reason = repeats.textIn(Reason, fields[Reason]),
            .nodeList = textOf(fields[NodeList]),
            .dependency = repeats.textIn(Dependency, fields[Dependency]),
            .elapsed = repeats.textIn(Elapsed, fields[Elapsed]),
            .timeLimit = repeats.textIn(TimeLimit, fields[TimeLimit]),
            .nodes = nodes,
            .cpus = countOf(fields[Cpus]),
            .gpus = gpus.count(),
            .memoryMb = memoryInTres(fields[Resources]),
            .priority = numberOf<qint64>(fields[Priority]).value_or(0),
            .tasks = tasksInJobId(id),
            .submitted = slurmTime(fields[Submit]),
            .start = slurmTime(fields[Start]),
            .end = slurmTime(fields[End])};
}

// Takes one job's fields off the front of the text.
std::array<string_view, JobFieldCount> takeFields(string_view& text, string_view mark)
{
    text.remove_prefix(text.find_first_not_of("\r\n"));
    std::array<string_view, JobFieldCount> fields;
    for (int field = 0; field < JobFieldCount; ++field) {
        const string_view ending = isFreeText(field) ? mark : "|";
        const size_t end = text.find(ending);
        fields[field] = text.substr(0, end);
        if (end == string_view::npos || fields[Id].empty() || fields[Id].front() < '0' ||
            fields[Id].front() > '9') {
            throw Error("Slurm's answer cannot be read.", "The list of jobs is cut off or garbled.",
                        "Run `squeue` on the cluster to see what it prints.");
        }
        text.remove_prefix(end + ending.size());
    }
    return fields;
}

// A long queue is cut into stretches, which are read side by side.
QList<Job> parseJobs(const Reply& reply)
{
    constexpr qsizetype jobsInStretch = 2000;
    const string_view mark = viewOf(reply.separator);
    QList<std::pair<qsizetype, string_view>> stretches;
    qsizetype count = 0;
    for (string_view text = viewOf(reply.text); text.find_first_not_of("\r\n") != string_view::npos;
         ++count) {
        if (count % jobsInStretch == 0) {
            stretches.emplace_back(count, text);
        }
        takeFields(text, mark);
    }
    QList<Job> jobs(count);
    const std::span<Job> all(jobs.data(), static_cast<size_t>(count));
    const auto read = [&](std::pair<qsizetype, string_view> stretch) {
        auto& [first, text] = stretch;
        Repeats repeats;
        for (Job& job : all.subspan(first, std::min(jobsInStretch, count - first))) {
            job = jobOf(takeFields(text, mark), repeats);
        }
    };
    if (stretches.size() == 1) {
        read(stretches.first());
    } else {
        QtConcurrent::blockingMap(stretches, read);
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
