#include "services/jobs/wait.h"

#include "services/core/text.h"
#include "services/jobs/story.h"
#include "services/slurm/values.h"
#include "services/slurm/waiting.h"

#include <QRegularExpression>

namespace hpcdeck::jobs {
namespace {

using slurm::queries::Limit;

bool couldStart(const QString& reason, qint64 priority)
{
    return priority > 0 && !reason.startsWith("Dependency") && reason != u"BeginTime";
}

// "AssocGrpCPUMinutesLimit" is about GrpTRESMins.
QString limitNameIn(const QString& reason)
{
    const auto has = [&](const char* part) { return reason.contains(QLatin1String(part)); };
    const QString per = has("PerUser") ? "PU" : has("PerAccount") ? "PA" : "";
    const QString kind = has("Grp") ? "Grp" : "Max";
    if (has("Submit") || has("Jobs")) {
        return kind + (has("Submit") ? "SubmitJobs" : "Jobs") + per;
    }
    if (has("Wall")) {
        return has("Grp") ? "GrpWall" : "MaxWallPJ";
    }
    if (reason.startsWith("QOSMin")) {
        return "MinTRESPJ";
    }
    const QString counted = has("RunMin") ? "TRESRunMins" : has("Minutes") ? "TRESMins" : "TRES";
    return kind + counted + (has("PerJob") ? "PJ" : has("PerNode") ? "PN" : per);
}

// How the names of those resources start. Empty for any.
QString resourceIn(const QString& reason)
{
    static const QList<std::pair<QString, QString>> words{
        {"Cpu", "cpu"},       {"CPU", "cpu"},          {"Mem", "mem"},
        {"GRES", "gres/"},    {"License", "license/"}, {"Billing", "billing"},
        {"Energy", "energy"}, {"BB", "bb/"},           {"Node", "node"}};
    const QString counted = reason.section("Per", 0, 0);
    for (const auto& [word, resource] : words) {
        if (counted.contains(word)) {
            return resource;
        }
    }
    return {};
}

bool appliesTo(const Limit& limit, const slurm::Remembered& job, const FromController& controller)
{
    const slurm::Run& run = job.run;
    if (!limit.user.isEmpty() && limit.user != run.user) {
        return false;
    }
    if (!limit.qos.isEmpty()) {
        const bool isItsQos = limit.qos == run.qos || limit.qos == controller.partitionQos;
        return isItsQos && (limit.account.isEmpty() || limit.account == run.account);
    }
    if (!limit.user.isEmpty()) {
        return limit.account == run.account &&
               (limit.partition.isEmpty() || run.partition.split(',').contains(limit.partition));
    }
    // Only a group's limit counts for all below it. The others are handed down to each user.
    const QStringList above = slurm::queries::withAccountsAbove(run.account, controller.limits.parents);
    return limit.name.startsWith("Grp") && above.contains(limit.account);
}

struct DependencyTerm {
    QString kind;
    QString id;
    bool hasFailed = false;
};

// "afterok:12(unfulfilled),afterany:13_*(failed)"
QList<DependencyTerm> termsOf(const QString& dependency)
{
    static const QRegularExpression term(R"((after\w*):(\d+(?:_\d+)?)[^,?(]*(?:\((\w+)\))?)");
    QList<DependencyTerm> terms;
    for (const QRegularExpressionMatch& match : term.globalMatch(dependency)) {
        terms << DependencyTerm{match.captured(1), match.captured(2), match.captured(3) == u"failed"};
    }
    return terms;
}

// The queue's jobs by the ids that a dependency can name.
class QueueIndex {
public:
    explicit QueueIndex(const slurm::Snapshot& snapshot)
    {
        for (const slurm::Job& job : snapshot.jobs) {
            m_jobs[job.id] = &job;
            const slurm::Job*& first = m_firstOfName[{job.user, job.name}];
            if (first == nullptr || job.submitted < first->submitted ||
                (job.submitted == first->submitted && compareNaturally(job.id, first->id) < 0)) {
                first = &job;
            }
            // An array is not done until its waiting tasks are.
            const QString base = job.id.section('_', 0, 0).section('+', 0, 0);
            if (!m_jobs.contains(base) || job.isPending()) {
                m_jobs[base] = &job;
            }
        }
    }

    // Null for one that has ended.
    const slurm::Job* find(const QString& id) const
    {
        if (m_jobs.contains(id) || !id.contains('_')) {
            return m_jobs.value(id);
        }
        const slurm::Job* array = m_jobs.value(id.section('_', 0, 0));
        const qint64 task = id.section('_', 1).toLongLong();
        const QList<slurm::TaskRange> ranges = slurm::rangesInJobId(array != nullptr ? array->id : QString());
        const auto hasTask = [task](const slurm::TaskRange& range) { return range.has(task); };
        return std::any_of(ranges.begin(), ranges.end(), hasTask) ? array : nullptr;
    }

    QList<const slurm::Job*> awaitedBy(const slurm::Job& job) const
    {
        QList<const slurm::Job*> jobs;
        for (const DependencyTerm& term : termsOf(job.dependency)) {
            jobs << find(term.id);
        }
        // That waits for its owner's earlier jobs of the same name.
        if (job.dependency.contains("singleton")) {
            jobs << m_firstOfName.value({job.user, job.name});
        }
        jobs.removeIf([&](const slurm::Job* other) { return other == nullptr || other->id == job.id; });
        return jobs;
    }

private:
    QHash<QString, const slurm::Job*> m_jobs;
    QHash<std::pair<QString, QString>, const slurm::Job*> m_firstOfName;
};

bool isOnHold(const slurm::Job& job)
{
    return job.isPending() && (job.reason.startsWith("JobHeld") || job.reason.startsWith("JobHold") ||
                               job.reason.contains("held"));
}

// From a job that waits to the one at the root of that wait. Where it waits for several, one that will not
// start by itself is the cause, or else the nearest.
QList<const slurm::Job*> chainFrom(const slurm::Job& first, const QueueIndex& queue,
                                   const slurm::Snapshot& snapshot)
{
    QHash<const slurm::Job*, const slurm::Job*> neededBy{{&first, nullptr}};
    QList<const slurm::Job*> reached{&first};
    const slurm::Job* cause = nullptr;
    for (qsizetype index = 0; index < reached.size(); ++index) {
        const slurm::Job* job = reached[index];
        if (isOnHold(*job) || slurm::whyWaiting(*job, snapshot).isHopeless) {
            cause = job;
            break;
        }
        if (!job->isPending() || job->reason != u"Dependency") {
            cause = cause == nullptr ? job : cause;
            continue;
        }
        for (const slurm::Job* next : queue.awaitedBy(*job)) {
            if (!neededBy.contains(next)) {
                neededBy[next] = job;
                reached << next;
            }
        }
    }
    QList<const slurm::Job*> chain;
    for (const slurm::Job* job = cause != nullptr ? cause : &first; job != nullptr; job = neededBy[job]) {
        chain.prepend(job);
    }
    return chain;
}

// "is held. Its owner has put it on hold…", or "waits for job 11, which is running."
QString standingOf(const QList<const slurm::Job*>& chain, const slurm::Snapshot& snapshot)
{
    constexpr qsizetype mostNamed = 3;
    const slurm::Job& cause = *chain.last();
    QString text;
    if (chain.size() - 1 > mostNamed) {
        text =
            "waits, through " + counted(chain.size() - 2, "more job") + ", for job " + cause.id + ", which ";
    } else {
        for (const slurm::Job* job : chain.mid(1)) {
            text += "waits for job " + job->id + ", which ";
        }
    }
    text += "is " + (isOnHold(cause) ? "held" : stateInWords(cause.state)) + '.';
    return cause.isPending() ? text + ' ' + slurm::whyWaiting(cause, snapshot).text : text;
}

} // namespace

std::optional<PlaceInQueue> placeOf(const slurm::Remembered& job, const slurm::Snapshot& snapshot)
{
    if (!couldStart(job.reason, job.priority)) {
        return std::nullopt;
    }
    PlaceInQueue place{.partition = job.run.partition.section(',', 0, 0), .place = 1, .waiting = 1};
    const qint64 number = job.run.id.section('_', 0, 0).toLongLong();
    for (const slurm::Job& other : snapshot.jobs) {
        if (!other.isPending() || other.id == job.run.id || !couldStart(other.reason, other.priority) ||
            !other.partition.split(',').contains(place.partition)) {
            continue;
        }
        place.waiting += other.tasks;
        const bool isAhead = other.priority != job.priority
                                 ? other.priority > job.priority
                                 : other.id.section('_', 0, 0).toLongLong() < number;
        if (isAhead) {
            place.place += other.tasks;
            place.cpusAhead += other.tasks * other.cpus;
        }
    }
    return place;
}

QList<Limit> limitsHitBy(const slurm::Remembered& job, const FromController& controller)
{
    const QString name = limitNameIn(job.reason);
    const QString resource = resourceIn(job.reason);
    QList<Limit> limits = controller.limits.limits;
    limits.removeIf([&](const Limit& limit) {
        return limit.name != name || !limit.most || !limit.resource.startsWith(resource) ||
               !appliesTo(limit, job, controller);
    });
    std::stable_sort(limits.begin(), limits.end(),
                     [](const Limit& a, const Limit& b) { return a.fullness() > b.fullness(); });
    return limits;
}

const slurm::Reservation* reservationOf(const slurm::Remembered& job, const slurm::Snapshot& snapshot)
{
    const slurm::Reservation* soonest = nullptr;
    for (const slurm::Reservation& one : snapshot.reservations) {
        const bool isInTheWay =
            job.reservation.isEmpty() && job.reason.contains("maintenance") && one.flags.contains("MAINT");
        if ((one.name == job.reservation || isInTheWay) &&
            (soonest == nullptr || one.start < soonest->start)) {
            soonest = &one;
        }
    }
    return soonest;
}

QList<Dependency> dependenciesOf(const slurm::Remembered& job, const slurm::Snapshot& snapshot)
{
    constexpr qsizetype mostListed = 10;
    static const QHash<QString, QString> conditions{{"after", "to start"},
                                                    {"afterok", "to end well"},
                                                    {"afternotok", "to fail"},
                                                    {"aftercorr", "to end well, task by task"}};
    const QList<DependencyTerm> terms = termsOf(job.dependency).mid(0, mostListed);
    if (terms.isEmpty()) {
        return {};
    }
    const QueueIndex queue(snapshot);
    QList<Dependency> all;
    for (const DependencyTerm& term : terms) {
        QString standing = term.hasFailed ? "has ended the other way." : "has ended.";
        if (const slurm::Job* other = queue.find(term.id); other != nullptr && !term.hasFailed) {
            standing = standingOf(chainFrom(*other, queue, snapshot), snapshot);
        }
        all << Dependency{term.id, conditions.value(term.kind, "to end"), standing};
    }
    return all;
}

QString reasonInWords(const slurm::Remembered& job, const slurm::Snapshot& snapshot)
{
    const slurm::Job queued{.id = job.run.id,
                            .name = job.run.name,
                            .user = job.run.user,
                            .state = job.run.state,
                            .partition = job.run.partition,
                            .reason = job.reason,
                            .dependency = job.dependency,
                            .timeLimit = spanInWords(job.run.limit),
                            .nodes = job.run.nodes,
                            .cpus = job.run.cpus,
                            .submitted = QDateTime::fromSecsSinceEpoch(job.run.submitted)};
    return reasonInWords(queued, snapshot);
}

QString reasonInWords(const slurm::Job& job, const slurm::Snapshot& snapshot)
{
    if (job.isPending() && job.reason == u"Dependency") {
        if (const QList<const slurm::Job*> chain = chainFrom(job, QueueIndex(snapshot), snapshot);
            chain.size() > 1) {
            return "It " + standingOf(chain, snapshot);
        }
    }
    return slurm::whyWaiting(job, snapshot).text;
}

} // namespace hpcdeck::jobs
