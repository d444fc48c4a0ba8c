#include "services/slurm/policy/held_jobs.h"

#include "services/core/text.h"
#include "services/slurm/actions/impact.h"
#include "services/slurm/policy/enforcement.h"
#include "services/slurm/queries/shares.h"
#include "services/slurm/values.h"

namespace hpcdeck::slurm {
namespace {

// One field that is being set.
struct NewLimit {
    const PolicyKey& key;
    QString field;
    QString owner;
    bool isOfQos = false;
    QString value;

    QString resource() const { return field.section('/', 1); }
    // A time counts in minutes.
    double most() const
    {
        return key.type == PolicyKey::Type::Time ? static_cast<double>(secondsIn(value).value_or(0)) / 60
                                                 : value.toDouble();
    }
    bool isOverriddenBy(const QJsonObject& qos) const
    {
        return !isOfQos && qos.contains(key.overriddenBy + field.sliced(key.name.size()));
    }
    bool appliesTo(const PolicyJob& job, const Policy& policy) const
    {
        if (isOfQos) {
            return job.qos == owner;
        }
        if (isOverriddenBy(policy.qos.value(job.qos))) {
            return false;
        }
        return key.scope == PolicyKey::Scope::All ? policy.chainOf(job.association).contains(owner)
                                                  : policy.sourceOf(job.association, field) == owner;
    }
    // Jobs with the same one are counted together.
    QString poolOf(const PolicyJob& job) const
    {
        switch (key.scope) {
        case PolicyKey::Scope::EachAccount: return job.job->account;
        case PolicyKey::Scope::EachUser: return isOfQos ? job.job->user : job.association;
        case PolicyKey::Scope::EachJob: return job.job->id;
        default: return {};
        }
    }
};

struct Verdicts {
    QSet<const Job*> waiting;  // Until others have ended.
    QSet<const Job*> stranded; // They are over it by themselves.
    QSet<const Job*> runningOver;
    bool isQueueFull = false;
    QStringList unjudged; // The limits whose use the queue does not tell.
};

std::optional<double> resourceOf(const Job& job, const QString& resource)
{
    const QHash<QString, double> amounts{
        {"cpu", job.cpus}, {"node", job.nodes}, {"gres/gpu", job.gpus}, {"mem", job.memoryMb.value_or(0)}};
    return amounts.contains(resource) ? std::optional(amounts[resource]) : std::nullopt;
}

// A waiting job with no time limit gets one that fits as it starts. A running one counts for a year.
double minutesLeftOf(const Job& job)
{
    if (job.isPending() && !secondsIn(job.timeLimit)) {
        return 0;
    }
    constexpr qint64 year = 31'536'000;
    return static_cast<double>(secondsIn(job.timeLimit).value_or(year) - secondsIn(job.elapsed).value_or(0)) /
           60;
}

// What one task of the job counts towards the limit.
std::optional<double> amountOf(const Job& job, const NewLimit& limit)
{
    const std::optional<double> resource = resourceOf(job, limit.resource());
    switch (limit.key.measure) {
    case PolicyKey::Measure::RunningJobs:
    case PolicyKey::Measure::QueuedJobs: return 1;
    case PolicyKey::Measure::TimeLimit: return minutesLeftOf(job);
    case PolicyKey::Measure::Resources: return resource;
    case PolicyKey::Measure::ResourcesOnNode:
        return resource ? std::optional(*resource / std::max(job.nodes, 1)) : std::nullopt;
    case PolicyKey::Measure::Minutes:
    case PolicyKey::Measure::Budget:
        return resource ? std::optional(*resource * minutesLeftOf(job)) : std::nullopt;
    default: return std::nullopt;
    }
}

// The running jobs count first. Each waiting job that still fits is then taken to start.
void judge(Verdicts& verdicts, const NewLimit& limit, const QList<PolicyJob>& jobs, double usedUp = 0)
{
    QHash<QString, double> used;
    for (const PolicyJob& one : jobs) {
        const std::optional<double> amount = amountOf(*one.job, limit);
        if (!amount) {
            verdicts.unjudged << limit.key.name;
            return;
        }
        const bool isAlone = limit.key.scope == PolicyKey::Scope::EachJob;
        double& pool = used[limit.poolOf(one)];
        const double withIt = pool + *amount * static_cast<double>(isAlone ? 1 : one.job->tasks);
        if (usedUp + withIt <= limit.most() || *amount == 0) {
            pool = withIt;
        } else if (limit.key.measure == PolicyKey::Measure::QueuedJobs) {
            verdicts.isQueueFull = true;
        } else if (!one.job->isPending()) {
            verdicts.runningOver << one.job;
            pool = withIt;
        } else if (usedUp + *amount > limit.most()) {
            verdicts.stranded << one.job;
        } else {
            verdicts.waiting << one.job;
            // Some tasks of an array may start.
            pool += *amount * std::max(std::floor((limit.most() - usedUp - pool) / *amount), 0.0);
        }
    }
}

void judgeBudget(Action& action, Verdicts& verdicts, const NewLimit& limit, const QList<PolicyJob>& jobs,
                 const Snapshot& now, const Policy& policy)
{
    // sshare tells an association's use in billed CPUs.
    std::optional<double> usedUp;
    for (const queries::Share& share : now.rows(queries::shares())) {
        if (!limit.isOfQos && limit.resource() == u"cpu" &&
            associationName(share.account, share.user, share.partition) == limit.owner) {
            usedUp = static_cast<double>(share.usedSeconds) / 60;
        }
    }
    if (usedUp) {
        action.notes << "About " + counted(std::llround(*usedUp), "CPU minute") +
                            " of that budget are used up.";
        judge(verdicts, limit, jobs, *usedUp);
    } else if (!jobs.isEmpty()) {
        verdicts.unjudged << limit.key.name;
    }
    if (!keepsJobsWithinBudget(policy) && !jobs.isEmpty() && !jobs.first().job->isPending()) {
        QList<PolicyJob> running = jobs;
        running.removeIf([](const PolicyJob& one) { return one.job->isPending(); });
        action.doubt = Error::input(
            "Slurm ends running jobs as soon as that budget is used up: " + briefJobList(running) + '.', {},
            "Add safe to AccountingStorageEnforce in slurm.conf first, or run this without --yes.");
        verdicts.runningOver.clear();
    }
}

QStringList notesOnOverrides(const NewLimit& limit, const Policy& policy)
{
    QStringList names = limit.isOfQos ? QStringList() : policy.qosOf(limit.owner);
    names.removeIf([&](const QString& name) { return !limit.isOverriddenBy(policy.qos.value(name)); });
    if (names.isEmpty()) {
        return {};
    }
    return {"Jobs under the QOS " + names.join(" or ") + " get its " + limit.key.overriddenBy +
            " in place of this " + limit.key.name + '.'};
}

void describeVerdicts(Action& action, Verdicts verdicts, const QList<PolicyJob>& queue)
{
    const auto describe = [&](const QSet<const Job*>& set, const QString& kind, const QString& fate) {
        QList<PolicyJob> jobs = queue;
        jobs.removeIf([&](const PolicyJob& one) { return !set.contains(one.job); });
        for (const PolicyJob& one : std::as_const(jobs)) {
            action.effect.limitedJobs << one.job->id;
        }
        return jobs.isEmpty()
                   ? QStringList()
                   : QStringList(counted(jobs.size(), kind) + ' ' + fate + ": " + briefJobList(jobs) + '.');
    };
    verdicts.waiting -= verdicts.stranded;
    std::ranges::transform(verdicts.stranded, std::back_inserter(action.effect.strandedJobs), &Job::id);
    action.notes << describe(verdicts.runningOver, "running job",
                             "would be over the limit, and would keep running");
    action.effect.warnings << describe(verdicts.waiting, "waiting job", "would be held until others end")
                           << describe(verdicts.stranded, "waiting job",
                                       "could never start under this limit");
    if (verdicts.isQueueFull) {
        action.effect.warnings << "More jobs than that are queued now. They stay, and Slurm refuses new ones "
                                  "until fewer are left.";
    }
    verdicts.unjudged.removeDuplicates();
    if (!verdicts.unjudged.isEmpty()) {
        action.notes << "hpcdeck cannot tell which jobs " + verdicts.unjudged.join(" and ") + " would hold.";
    } else if (action.effect.limitedJobs.isEmpty() && !verdicts.isQueueFull) {
        action.notes << "It would hold none of the jobs that are in the queue now.";
    }
}

} // namespace

QList<PolicyJob> policyJobsIn(const Snapshot& snapshot, const Policy& policy)
{
    QList<PolicyJob> jobs;
    for (const Job& job : snapshot.jobs) {
        const QString inPartition = associationName(job.account, job.user, job.partition);
        const bool hasOwn = policy.associations.contains(inPartition);
        jobs << PolicyJob{&job, hasOwn ? inPartition : associationName(job.account, job.user),
                          policy.jobs.value(job.id).qos};
    }
    std::ranges::stable_sort(
        jobs, {}, [](const PolicyJob& one) { return std::pair(one.job->isPending(), -one.job->priority); });
    return jobs;
}

QString briefJobList(const QList<PolicyJob>& jobs)
{
    QList<const Job*> plain;
    std::ranges::transform(jobs, std::back_inserter(plain), &PolicyJob::job);
    return briefJobList(plain);
}

void describeHeldJobs(Action& action, const Restoration& edit, bool isOfQos, const Policy& policy,
                      const Snapshot& now)
{
    Policy after = policy;
    States& states = isOfQos ? after.qos : after.associations;
    states = statesAfter({edit}, states);
    const QList<PolicyJob> queue = policyJobsIn(now, after);

    Verdicts verdicts;
    bool setsLimit = false;
    for (const PolicyKey& key : isOfQos ? qosKeys() : associationKeys()) {
        for (const QString& field : edit.wanted.keys()) {
            if (!key.hasField(field) || !edit.wanted[field].isString() ||
                key.scope == PolicyKey::Scope::NoLimit) {
                continue;
            }
            setsLimit = true;
            const NewLimit limit{key, field, edit.target, isOfQos, edit.wanted[field].toString()};
            QList<PolicyJob> jobs = queue;
            jobs.removeIf([&](const PolicyJob& job) { return !limit.appliesTo(job, after); });
            if (key.measure == PolicyKey::Measure::Budget) {
                judgeBudget(action, verdicts, limit, jobs, now, after);
            } else {
                judge(verdicts, limit, jobs);
            }
            action.notes << notesOnOverrides(limit, after);
            if (key.measure == PolicyKey::Measure::TimeLimit) {
                action.notes << "A job that was submitted without --time gets this limit as it starts.";
            }
        }
    }
    if (setsLimit) {
        describeVerdicts(action, verdicts, queue);
    }
}

} // namespace hpcdeck::slurm
