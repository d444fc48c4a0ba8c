#include "services/slurm/policy/keys.h"

namespace hpcdeck::slurm {
namespace {

using Type = PolicyKey::Type;
using Scope = PolicyKey::Scope;
using Measure = PolicyKey::Measure;
using Owner = PolicyKey::Owner;

// Those that associations and QOS both have. A job's QOS goes before its association.
QList<PolicyKey> sharedLimits()
{
    QList<PolicyKey> keys{
        {"GrpTRES", Type::Resources, "Resources in use", "The most for all its jobs together", Scope::All,
         Measure::Resources},
        {"MaxTRES",
         Type::Resources,
         "Resources per job",
         "The most for one job",
         Scope::EachJob,
         Measure::Resources,
         {"MaxTRESPerJob"}},
        {"MaxWall",
         Type::Time,
         "Time per job",
         "The longest time limit of a job",
         Scope::EachJob,
         Measure::TimeLimit,
         {"MaxWallDurationPerJob"}},
        {"GrpTRESMins", Type::Resources, "Budget in minutes", "The most that all its jobs may use up",
         Scope::All, Measure::Budget},
        {"GrpJobs", Type::Count, {}, "The most running jobs in all", Scope::All, Measure::RunningJobs},
        {"GrpSubmitJobs",
         Type::Count,
         {},
         "The most running and waiting jobs in all",
         Scope::All,
         Measure::QueuedJobs,
         {"GrpSubmit"}},
        {"GrpJobsAccrue",
         Type::Count,
         {},
         "The most waiting jobs in all that gain priority with age",
         Scope::All},
        {"GrpTRESRunMins",
         Type::Resources,
         {},
         "The most minutes that running jobs may have left",
         Scope::All,
         Measure::Minutes},
        {"GrpWall", Type::Time, {}, "The most time that all its jobs may run", Scope::All, Measure::Budget},
        {"MaxTRESPerNode",
         Type::Resources,
         {},
         "The most for one job on one node",
         Scope::EachJob,
         Measure::ResourcesOnNode},
        {"MaxTRESMinsPerJob",
         Type::Resources,
         {},
         "The most minutes for one job",
         Scope::EachJob,
         Measure::Minutes,
         {"MaxTRESMins"}},
    };
    for (PolicyKey& key : keys) {
        key.overriddenBy = key.name;
    }
    return keys;
}

} // namespace

const QList<PolicyKey>& associationKeys()
{
    static const QList<PolicyKey> keys =
        QList<PolicyKey>{
            {.name = "Parent",
             .type = Type::Name,
             .label = "Parent account",
             .help = "The account above it",
             .otherNames = {"ParentName"},
             .owner = Owner::Account},
            {.name = "Fairshare",
             .type = Type::Share,
             .label = "Shares",
             .help = "Its weight among its siblings, or parent",
             .otherNames = {"Share", "Shares"},
             .fallback = "1",
             .weight = "PriorityWeightFairShare"},
            {.name = "MaxJobs",
             .label = "Running jobs",
             .help = "The most for each user",
             .scope = Scope::EachUser,
             .measure = Measure::RunningJobs,
             .overriddenBy = "MaxJobsPerUser"},
            {.name = "MaxSubmitJobs",
             .label = "Queued jobs",
             .help = "The most running and waiting jobs for each user",
             .scope = Scope::EachUser,
             .measure = Measure::QueuedJobs,
             .otherNames = {"MaxSubmit"},
             .overriddenBy = "MaxSubmitJobsPerUser"},
            {"MaxJobsAccrue",
             Type::Count,
             {},
             "The most waiting jobs of each user that gain priority with age",
             Scope::EachUser},
        } +
        sharedLimits() +
        QList<PolicyKey>{
            {.name = "QOS",
             .type = Type::Names,
             .label = "Allowed QOS",
             .help = "Names with commas. With + or - before each, it changes the present list",
             .otherNames = {"QosLevel"}},
            {.name = "DefaultQOS",
             .type = Type::Name,
             .help = "The QOS of a job that names none",
             .otherNames = {"DefQOS"}},
            {.name = "Priority",
             .help = "It is added to its jobs' priority",
             .weight = "PriorityWeightAssoc"},
            {.name = "DefaultAccount",
             .type = Type::Name,
             .label = "Default account",
             .help = "The account of the user's jobs that name none",
             .owner = Owner::User,
             .isOfRecord = true},
            {.name = "AdminLevel",
             .type = Type::Name,
             .help = "none, operator or administrator",
             .fallback = "none",
             .owner = Owner::User,
             .isOfRecord = true},
            {.name = "Organization",
             .type = Type::Text,
             .help = "Whom the account belongs to",
             .owner = Owner::Account,
             .isOfRecord = true},
            {.name = "Description",
             .type = Type::Text,
             .help = "What the account is for",
             .owner = Owner::Account,
             .isOfRecord = true},
        };
    return keys;
}

const QList<PolicyKey>& qosKeys()
{
    static const QList<PolicyKey> keys =
        QList<PolicyKey>{
            {.name = "Priority",
             .label = "Priority",
             .help = "Jobs under a QOS with a higher one start first",
             .fallback = "0",
             .weight = "PriorityWeightQOS"},
            {"MaxJobsPerUser",
             Type::Count,
             "Running jobs per user",
             "The most for each user",
             Scope::EachUser,
             Measure::RunningJobs,
             {"MaxJobsPU", "MaxJobs"}},
            {"MaxSubmitJobsPerUser",
             Type::Count,
             "Queued jobs per user",
             "The most running and waiting jobs for each user",
             Scope::EachUser,
             Measure::QueuedJobs,
             {"MaxSubmitPU", "MaxSubmitJobsPU", "MaxSubmitJobs", "MaxSubmit"}},
            {"MaxTRESPerUser",
             Type::Resources,
             "Resources per user",
             "The most in use by each user",
             Scope::EachUser,
             Measure::Resources,
             {"MaxTRESPU"}},
            {"MaxJobsPerAccount",
             Type::Count,
             {},
             "The most running jobs of each account",
             Scope::EachAccount,
             Measure::RunningJobs,
             {"MaxJobsPA"}},
            {"MaxSubmitJobsPerAccount",
             Type::Count,
             {},
             "The most running and waiting jobs of each account",
             Scope::EachAccount,
             Measure::QueuedJobs,
             {"MaxSubmitPA", "MaxSubmitJobsPA"}},
            {"MaxTRESPerAccount",
             Type::Resources,
             {},
             "The most resources in use by each account",
             Scope::EachAccount,
             Measure::Resources,
             {"MaxTRESPA"}},
            {"MinTRES",
             Type::Resources,
             {},
             "The least that a job must ask for",
             Scope::EachJob,
             Measure::Other,
             {"MinTRESPerJob"}},
        } +
        sharedLimits() +
        QList<PolicyKey>{
            {.name = "UsageFactor",
             .type = Type::Factor,
             .help = "Its jobs' use counts that many times",
             .fallback = "1"},
            {.name = "Flags", .type = Type::Names, .help = "Such as DenyOnLimit, with commas"},
            {.name = "Preempt", .type = Type::Names, .help = "Each QOS whose jobs its jobs may preempt"},
            {.name = "PreemptMode",
             .type = Type::Name,
             .help = "What happens to its jobs then, such as requeue",
             .fallback = "cluster"},
            {.name = "Description", .type = Type::Text, .help = "What the QOS is for"},
        };
    return keys;
}

} // namespace hpcdeck::slurm
