#include "services/slurm/actions/impact.h"

#include "services/core/moment.h"
#include "services/core/text.h"
#include "services/slurm/actions/drains.h"
#include "services/slurm/actions/node_power.h"
#include "services/slurm/host_list.h"
#include "services/slurm/queries/essential.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/values.h"

namespace hpcdeck::slurm {
namespace {

// A waiting job that has asked for nodes by name.
struct PinnedJob {
    QString id;
    QString nodeList;
};

QList<PinnedJob> parsePinned(const Reply& reply)
{
    QList<PinnedJob> jobs;
    for (const QString& line : QString::fromUtf8(reply.text).split('\n', Qt::SkipEmptyParts)) {
        jobs << PinnedJob{line.section(' ', 0, 0), line.section(' ', 1, 1)};
    }
    return jobs;
}

const QueryOf<PinnedJob>& pinnedJobs()
{
    static const QueryOf<PinnedJob> query({.name = "required nodes",
                                           .program = "sh",
                                           .options = {"-c", "squeue -a -h -t PD -o '%i %n' | awk 'NF > 1'"}},
                                          parsePinned);
    return query;
}

// A job that runs in a reservation.
struct ReservedJob {
    QString id;
    QString reservation;
    QDateTime end;
};

QList<ReservedJob> parseReservedJobs(const Reply& reply)
{
    QList<ReservedJob> jobs;
    for (const QString& line : QString::fromUtf8(reply.text).split('\n', Qt::SkipEmptyParts)) {
        jobs << ReservedJob{line.section(' ', 0, 0), line.section(' ', 2),
                            slurmTime(line.section(' ', 1, 1).toStdString())};
    }
    return jobs;
}

const QueryOf<ReservedJob>& reservedJobs()
{
    static const QueryOf<ReservedJob> query(
        {.name = "reserved jobs",
         .program = "sh",
         .options = {"-c", "squeue -a -h -t R,S -o '%i %e %v' | sed '/ (null)$/d'"}},
        parseReservedJobs);
    return query;
}

// Whether a host list has any of some nodes. Many jobs have the same list.
class Overlap {
public:
    explicit Overlap(const QStringList& nodes) : m_nodes(nodes.begin(), nodes.end()) {}

    bool has(const QString& node) const { return m_nodes.contains(node); }
    bool includesAnyOf(const QString& list)
    {
        if (!list.contains('[') && !list.contains(',')) {
            return has(list);
        }
        if (!m_known.contains(list)) {
            const QStringList names = hostsIn(list);
            m_known[list] =
                std::any_of(names.begin(), names.end(), [this](const QString& name) { return has(name); });
        }
        return m_known[list];
    }

private:
    QSet<QString> m_nodes;
    QHash<QString, bool> m_known;
};

// What a partition has in service.
struct Capacity {
    qint64 nodes = 0;
    qint64 cpus = 0;
    qint64 gpus = 0;

    bool holds(const Job& job) const { return job.nodes <= nodes && job.cpus <= cpus && job.gpus <= gpus; }
    void add(const Node& node)
    {
        ++nodes;
        cpus += node.cpus;
        gpus += node.gpus.value_or(0);
    }
};

struct Capacities {
    QHash<QString, Capacity> before;
    QHash<QString, Capacity> after;
};

Capacities capacitiesAround(const Effect& effect, const Snapshot& snapshot)
{
    const Overlap leaving(effect.nodes);
    Capacities rooms;
    for (const Node& node : snapshot.nodes) {
        for (const QString& partition : node.isInService() ? node.partitions : QStringList()) {
            rooms.before[partition].add(node);
            if (!leaving.has(node.name) && !(effect.closesPartition && partition == effect.partition)) {
                rooms.after[partition].add(node);
            }
        }
    }
    return rooms;
}

QList<const Job*> strandedJobs(const Effect& effect, const Capacities& rooms, const Snapshot& snapshot)
{
    Overlap leaving(effect.nodes);
    QSet<QString> pinned;
    for (const PinnedJob& job : snapshot.rows(pinnedJobs())) {
        if (leaving.includesAnyOf(job.nodeList)) {
            pinned << job.id;
        }
    }
    QList<const Job*> stranded;
    for (const Job& job : snapshot.jobs) {
        if (!job.isPending()) {
            continue;
        }
        bool fitted = false;
        bool fits = false;
        for (const QString& name :
             job.partition.contains(',') ? job.partition.split(',') : QStringList(job.partition)) {
            const bool isForbidden = name == effect.partition && effect.forbids && effect.forbids(job);
            fitted = fitted || rooms.before.value(name).holds(job);
            fits = fits || (rooms.after.value(name).holds(job) && !isForbidden);
        }
        if (fitted && (!fits || pinned.contains(job.id))) {
            stranded << &job;
        }
    }
    return stranded;
}

QList<const Job*> jobsHit(const Effect& effect, const Snapshot& snapshot)
{
    if (!effect.jobs.isEmpty()) {
        return jobsCalled(effect.jobs, snapshot);
    }
    QList<const Job*> jobs = jobsOn(effect.nodes, snapshot);
    if (effect.from.isValid()) {
        jobs.removeIf([&](const Job* job) { return job->end.isValid() && job->end <= effect.from; });
    }
    return jobs;
}

// Of a waiting array. `named` has the ids by their arrays.
qint64 tasksMeant(const Job& array, const QHash<QString, QStringList>& named)
{
    qint64 tasks = 0;
    for (const QString& id : named.value(array.id.section('_', 0, 0))) {
        tasks += id.contains('_') ? tasksInJobId(id) : array.tasks;
    }
    return std::min(tasks, array.tasks);
}

QDateTime lastEndOf(const QList<const Job*>& jobs, const QDateTime& now)
{
    QDateTime last = now;
    for (const Job* job : jobs) {
        // Slurm puts the end of one with no limit a year ahead.
        if (job->timeLimit == u"UNLIMITED" || !job->end.isValid()) {
            return {};
        }
        last = std::max(last, job->end);
    }
    return last;
}

void describeJobs(Impact& impact, const Effect& effect, const QList<const Job*>& jobs, qint64 count,
                  const Snapshot& snapshot)
{
    const QString which =
        count == 1 ? "job " + briefJobList(jobs) : counted(count, "job") + ": " + briefJobList(jobs);
    const QString subject = count == 1 ? capitalised(which) : counted(count, "job");
    const QString ending = count == 1 ? "." : ": " + briefJobList(jobs) + '.';
    if (jobs.isEmpty()) {
        if (!effect.nodes.isEmpty()) {
            impact.sentences << (effect.from.isValid() ? "No running job overlaps it."
                                                       : "No job runs there.");
        }
    } else if (effect.onJobs != Effect::Jobs::GoOn) {
        impact.warnings << (effect.onJobs == Effect::Jobs::End ? "It ends " : "It kills and requeues ") +
                               which + '.';
    } else if (effect.from.isValid()) {
        impact.warnings << subject + " may still be running when it starts" + ending;
    } else if (effect.nodes.isEmpty()) {
        impact.sentences << "It applies to " + which + '.';
    } else {
        const QString when =
            impact.emptyAt.isValid()
                ? "Going by the time limits, the nodes will be empty in " +
                      duration(snapshot.clusterTime.secsTo(impact.emptyAt)) + ", at " +
                      zonedTime(impact.emptyAt) + '.'
                : QString("A job there has no time limit, so the nodes may stay busy indefinitely.");
        const QString where = effect.nodes.size() == 1 ? effect.nodes.first() : "those nodes";
        impact.sentences << subject + (count == 1 ? " is" : " are") + " still running on " + where + ending +
                                ' ' + when;
    }
}

void describeLosses(Impact& impact, const Capacities& rooms)
{
    constexpr qsizetype mostNamed = 6;
    QStringList parts;
    for (auto it = impact.losses.cbegin(); it != impact.losses.cend() && parts.size() < mostNamed; ++it) {
        const Capacity had = rooms.before.value(it.key());
        parts << it.key() + " loses " + grouped(it->cpus) + " of " + counted(had.cpus, "CPU") +
                     (it->gpus > 0 ? " and " + grouped(it->gpus) + " of " + counted(had.gpus, "GPU")
                                   : QString());
    }
    if (!parts.isEmpty()) {
        impact.sentences << "Partition " + parts.join("; ") +
                                (impact.losses.size() > mostNamed ? "; and others." : ".");
    }
}

// A job that names no limit gets its partition's, and starts only where that ends before the reservation.
void describeJobsWithoutLimit(Impact& impact, const Effect& effect, const Snapshot& snapshot)
{
    const qint64 ahead = effect.from.isValid() ? snapshot.clusterTime.secsTo(effect.from) : 0;
    // Slurm takes no limit for a year.
    constexpr qint64 year = 31'536'000;
    Overlap reserved(effect.nodes);
    for (const Partition& partition : snapshot.partitions) {
        const bool hasDefault = !partition.defaultTime.isEmpty() && partition.defaultTime != u"NONE";
        const std::optional<qint64> limit = secondsIn(hasDefault ? partition.defaultTime : partition.maxTime);
        if (ahead >= 120 && limit.value_or(year) > ahead && reserved.includesAnyOf(partition.nodeList)) {
            impact.blockedPartitions << partition.name;
            impact.warnings
                << "From now until it ends, a job that gives no --time cannot start on these nodes: "
                   "in partition " +
                       partition.name + " it gets " +
                       (limit ? "a limit of " + spanInWords(*limit) : "no time limit") + '.';
        }
    }
    // Half of the time that is left, so that such jobs start for the other half.
    const qint64 minutes = std::min<qint64>(ahead / 120, 1440);
    impact.suggestedLimit =
        minutes >= 60 ? QString::number(minutes / 60) + 'h' : QString::number(minutes) + "min";
}

} // namespace

Queries queriesForImpact(const ActionSet& set)
{
    if (!set.needs.isEmpty()) {
        return set.needs;
    }
    if (&set == &jobActions()) {
        return {&queries::jobs(), &queries::privacy()};
    }
    const Queries own = &set == &reservationActions() ? Queries{&reservedJobs()}
                                                      : Queries{&selfResumingNodes(), &nodesKeptOn()};
    return queries::essential() << &queries::privacy() << &pinnedJobs() << own;
}

QList<const Job*> jobsCalled(const QStringList& ids, const Snapshot& snapshot)
{
    const QSet<QString> exact(ids.begin(), ids.end());
    QHash<QString, QList<TaskRange>> tasks;
    for (const QString& id : ids) {
        const qint64 task = id.section('_', 1).toLongLong();
        if (id.contains('_')) {
            tasks[id.section('_', 0, 0)]
                << (id.contains('[') ? rangesInJobId(id) : QList{TaskRange{task, task}});
        }
    }
    const auto isMeant = [&](const Job& job) {
        const qsizetype cut = std::max(job.id.indexOf('_'), job.id.indexOf('+'));
        if (exact.contains(job.id) || cut < 0 || exact.contains(job.id.first(cut))) {
            return cut >= 0 || exact.contains(job.id);
        }
        const qint64 task = job.id.sliced(cut + 1).toLongLong();
        for (const TaskRange& own :
             job.id.contains('[') ? rangesInJobId(job.id) : QList{TaskRange{task, task}}) {
            for (const TaskRange& meant : tasks.value(job.id.first(cut))) {
                if (meant.has(own.first) || own.has(meant.first)) {
                    return true;
                }
            }
        }
        return false;
    };
    QList<const Job*> jobs;
    for (const Job& job : snapshot.jobs) {
        if (isMeant(job)) {
            jobs << &job;
        }
    }
    return jobs;
}

QList<const Job*> jobsOn(const QStringList& nodes, const Snapshot& snapshot)
{
    Overlap overlap(nodes);
    QList<const Job*> jobs;
    for (const Job& job : snapshot.jobs) {
        if (!job.nodeList.isEmpty() && overlap.includesAnyOf(job.nodeList)) {
            jobs << &job;
        }
    }
    return jobs;
}

QStringList jobsOutlasting(const QString& reservation, const QDateTime& end, const Snapshot& snapshot)
{
    QStringList ids;
    for (const ReservedJob& job : snapshot.rows(reservedJobs())) {
        if (job.reservation == reservation && (!job.end.isValid() || job.end > end)) {
            ids << job.id;
        }
    }
    return ids;
}

QString briefJobList(const QList<const Job*>& jobs)
{
    constexpr qsizetype mostNamed = 10;
    QStringList names;
    for (const Job* job : jobs.mid(0, mostNamed)) {
        names << job->id.left(40) + " (" + job->user + ')';
    }
    return names.join(", ") +
           (jobs.size() > mostNamed ? " and " + grouped(jobs.size() - mostNamed) + " more" : QString());
}

Impact impactOf(const Effect& effect, const Snapshot& snapshot)
{
    Impact impact{.nodes = effect.nodes};
    const QList<const Job*> jobs = jobsHit(effect, snapshot);
    QHash<QString, QStringList> named;
    for (const QString& id : effect.jobs) {
        named[id.section('_', 0, 0)] << id;
    }
    QSet<QString> users;
    qint64 count = 0;
    for (const Job* job : jobs) {
        impact.jobs << job->id;
        users << job->user;
        count += job->tasks == 1 ? 1 : tasksMeant(*job, named);
    }
    for (const Job* job :
         effect.limitedJobs.isEmpty() ? QList<const Job*>() : jobsCalled(effect.limitedJobs, snapshot)) {
        impact.jobs << job->id;
        users << job->user;
    }
    impact.stranded = effect.strandedJobs;
    impact.warnings << effect.warnings;
    impact.users = users.values();
    impact.users.sort();
    impact.jobsEnded = effect.onJobs == Effect::Jobs::GoOn ? 0 : count;
    if (!effect.nodes.isEmpty()) {
        impact.emptyAt = impact.jobsEnded > 0 ? snapshot.clusterTime : lastEndOf(jobs, snapshot.clusterTime);
    }
    describeJobs(impact, effect, jobs, count, snapshot);

    const Capacities rooms = capacitiesAround(effect, snapshot);
    for (auto it = rooms.before.cbegin(); it != rooms.before.cend(); ++it) {
        if (const Capacity left = rooms.after.value(it.key()); left.nodes < it->nodes) {
            impact.losses[it.key()] = {it->cpus - left.cpus, it->gpus - left.gpus};
        }
    }
    describeLosses(impact, rooms);
    describeJobsWithoutLimit(impact, effect, snapshot);

    // A reservation ends by itself.
    const QList<const Job*> stranded =
        effect.from.isValid() ? QList<const Job*>() : strandedJobs(effect, rooms, snapshot);
    std::transform(stranded.begin(), stranded.end(), std::back_inserter(impact.stranded),
                   std::mem_fn(&Job::id));
    if (!stranded.isEmpty()) {
        impact.warnings << counted(stranded.size(), "waiting job") +
                               " could not start for as long as this lasts: " + briefJobList(stranded) + '.';
    }
    if (snapshot.isPartial(queries::jobs())) {
        impact.warnings
            << "Slurm shows this account only its own jobs, so other users' jobs may be affected too.";
    }
    return impact;
}

} // namespace hpcdeck::slurm
