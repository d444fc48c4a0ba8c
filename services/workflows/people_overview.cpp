#include "services/workflows/people_overview.h"

#include "services/cluster/kind.h"
#include "services/jobs/period.h"
#include "services/jobs/usage_report.h"
#include "services/slurm/policy/keys.h"
#include "services/slurm/policy/policy.h"
#include "services/slurm/values.h"

namespace hpcdeck::workflows {
namespace {

using Members = QMap<QString, Member>;

// The admin's name, and then a line for each home: its name, the kilobytes in it and, with quotas, the most
// that it may have. Without quotas `du` has to read every file, so it does that in the background, and at
// most each half hour.
constexpr auto diskUseScript = R"sh(
echo "$SUDO_USER"
if quotaon -pu /home 2>/dev/null | grep -q 'is on'; then
  repquota -u -O csv /home | awk -F, 'NR > 1 { print $1, $4, $6 }'
  exit
fi
kept=/run/hpc-home-use
[ -n "$(find $kept -mmin -30 -newer /home 2>/dev/null)" ] ||
  timeout --foreground 2 setsid --fork --wait flock -n $kept.lock \
    sh -c 'cd /home; nice du -skx -- * >$0.new; mv $0.new $0' $kept </dev/null >/dev/null 2>&1 3>&-
[ ! -e $kept ] || awk '{ print $2, $1 }' $kept
)sh";

void addDiskUse(Members& members, const jobs::Reader& reader)
{
    static const slurm::QueryOf<QString> query(
        {.name = "homes", .program = "sudo", .options = {"-n", "sh", "-c", diskUseScript}},
        [](const slurm::Reply& reply) { return QString::fromUtf8(reply.text).split('\n'); });
    const QStringList lines = reader.read(query);
    members[lines.first()].role = "admin";
    for (const QString& line : lines.mid(1)) {
        const QStringList words = line.split(' ');
        if (const auto member = members.find(words.first()); member != members.end()) {
            const qint64 quota = words.value(2).toLongLong() / 1024;
            member->diskMb = words.value(1).toLongLong() / 1024;
            member->quotaMb = quota > 0 ? std::optional(quota) : std::nullopt;
        }
    }
}

// One that counts a whole account's jobs together is named with that account.
QStringList limitsOn(const QString& association, const slurm::Policy& policy)
{
    QStringList limits;
    QSet<QString> nearer;
    for (const QString& owner : policy.chainOf(association)) {
        const QJsonObject state = policy.associations.value(owner);
        for (const slurm::PolicyKey& key : slurm::associationKeys()) {
            const QString value =
                key.scope == slurm::PolicyKey::Scope::NoLimit ? QString() : key.textIn(state);
            const bool isShared = key.scope == slurm::PolicyKey::Scope::All && owner != association;
            if (!value.isEmpty() && (isShared || !nearer.contains(key.name + value.section('=', 0, -2)))) {
                limits << key.name + '=' + value + (isShared ? " for all of " + owner : QString());
                nearer << key.name + value.section('=', 0, -2);
            }
        }
    }
    return limits;
}

// Returns what that lacks.
QString addSlurmsSide(Members& members, const jobs::Reader& reader)
{
    const slurm::Policy policy = reader.read(slurm::queries::policy()).value(0);
    for (auto it = policy.jobs.begin(); it != policy.jobs.end(); ++it) {
        Member& member = members[it->user];
        (it->isPending ? member.waitingJobs : member.runningJobs) += slurm::tasksInJobId(it.key());
    }
    if (!policy.hasAccounting) {
        return "This cluster keeps no accounting, so it has no accounts, limits or shares.";
    }

    QHash<QString, std::optional<double>> fairShares;
    for (const slurm::queries::Share& share : reader.read(slurm::queries::shares())) {
        fairShares[slurm::associationName(share.account, share.user, share.partition)] = share.fairShare;
    }
    QStringList associations = policy.associations.keys();
    associations.sort();
    for (const QString& name : std::as_const(associations)) {
        const QJsonObject state = policy.associations[name];
        QList<Member::Membership>& memberships = members[slurm::userOf(name)].memberships;
        const bool isDefault =
            state["DefaultAccount"] == slurm::accountOf(name) && slurm::partitionOf(name).isEmpty();
        memberships.insert(
            isDefault ? 0 : memberships.size(),
            {name, state["Fairshare"].toString("1"), limitsOn(name, policy), fairShares.value(name)});
    }

    const jobs::UsageReport usage = jobs::readUsage({jobs::periodOf("30d", {}), &slurm::Run::user}, reader);
    for (Member& member : members) {
        member.cpuSeconds = 0;
    }
    for (const jobs::Use& use : usage.sums.rows) {
        if (const auto member = members.find(use.name); member != members.end()) {
            member->cpuSeconds = use.cpuSeconds;
        }
    }
    return usage.caveat();
}

} // namespace

PeopleOverview readPeople(const jobs::Reader& reader)
{
    const Cluster& cluster = reader.cluster;
    const bool isMade = cluster::can(cluster, cluster::Ability::ManageAccess);
    Members members;
    for (const credentials::Person& person : credentials::peopleOf(cluster)) {
        members[person.name].login = person;
    }
    if (isMade) {
        members[cluster.access.user].role = "first user";
    }

    PeopleOverview overview;
    try {
        if (reader.slurm != nullptr && !cluster.deployment.stopped) {
            if (isMade) {
                addDiskUse(members, reader);
            }
            overview.caveat = addSlurmsSide(members, reader);
        }
    } catch (const Error& error) {
        reader.progress.throwIfCancelled();
        overview.failure = error;
        overview.caveat = error.summary() + " Accounts, limits and jobs are not shown.";
    }
    members.remove("root");
    members.remove({});
    for (auto it = members.begin(); it != members.end(); ++it) {
        overview.members.emplace_back(it.value()).name = it.key();
    }
    return overview;
}

} // namespace hpcdeck::workflows
