#include "models/tables/specs/people.h"

#include "models/actions/people_tasks.h"
#include "models/tables/registry.h"
#include "models/tables/run_cells.h"
#include "services/core/text.h"
#include "services/credentials/people.h"
#include "services/slurm/policy/policy.h"
#include "services/ssh/host_keys.h"
#include "services/workflows/people_overview.h"
#include <QJsonArray>

namespace hpcdeck::tables {
namespace {

QString loginOf(const credentials::Person& person)
{
    if (person.publicKey.isEmpty()) {
        return "password in " + person.reference;
    }
    return ("key " + ssh::fingerprintOf(person.publicKey.section(' ', 0, 1)) + ' ' +
            person.publicKey.section(' ', 2))
        .trimmed();
}

using workflows::Member;

Cell stateOfLogin(const credentials::Person& person)
{
    return person.suspended ? Cell::state("suspended", Tone::Warning) : Cell::state("active", Tone::Good);
}

QJsonObject loginJson(const credentials::Person& person)
{
    return {{"name", person.name},
            {"uid", person.uid},
            {"suspended", person.suspended},
            {"reference", orNull(person.reference)},
            {"public_key", orNull(person.publicKey)}};
}

QStringList accountsOfMember(const Member& member)
{
    QStringList accounts;
    for (const Member::Membership& membership : member.memberships) {
        accounts << slurm::accountOf(membership.association);
    }
    accounts.removeDuplicates();
    return accounts;
}

QString jobsOfMember(const Member& member)
{
    QStringList parts;
    for (const auto& [count, word] :
         {std::pair{member.runningJobs, " running"}, {member.waitingJobs, " waiting"}}) {
        if (count > 0) {
            parts << grouped(count) + word;
        }
    }
    return parts.join(", ");
}

Cell diskOfMember(const Member& member)
{
    if (!member.diskMb) {
        return Cell::none();
    }
    const auto used = static_cast<double>(*member.diskMb);
    if (!member.quotaMb) {
        return {*member.diskMb == 0 ? "< 1 MiB" : megabytes(*member.diskMb), used};
    }
    const double share = used / static_cast<double>(*member.quotaMb);
    return {megabytes(*member.diskMb) + " / " + megabytes(*member.quotaMb), used,
            share >= 0.95 ? Tone::Warning : Tone::Plain, share};
}

Cell fairShareOfMember(const Member::Membership& membership)
{
    return membership.fairShare ? Cell{QString::number(*membership.fairShare, 'f', 2), *membership.fairShare}
                                : Cell::none();
}

QJsonObject memberJson(const Member& member)
{
    const Member::Membership usual = member.memberships.value(0);
    return {{"name", member.name},
            {"role", orNull(member.role)},
            {"login", member.login ? loginJson(*member.login) : QJsonValue()},
            {"accounts", QJsonArray::fromStringList(accountsOfMember(member))},
            {"limits", QJsonArray::fromStringList(usual.limits)},
            {"fair_share", orNull(usual.fairShare)},
            {"cpu_hours",
             member.cpuSeconds ? QJsonValue(std::round(*member.cpuSeconds / 36) / 100) : QJsonValue()},
            {"disk_mb", orNull(member.diskMb)},
            {"quota_mb", orNull(member.quotaMb)},
            {"running_jobs", member.runningJobs},
            {"waiting_jobs", member.waitingJobs}};
}

QList<Link> linksOfUser(const QString& user)
{
    const QString filter = "user:" + user;
    return {{.title = "Show their jobs", .view = "jobs", .filter = filter, .column = "Jobs"},
            {.title = "Show their ended jobs", .view = "history", .filter = filter},
            {.title = "Show their shares", .view = "shares", .filter = filter}};
}

SharedTable membersTable(const QList<Member>& members)
{
    const auto state = [](const Member& member) {
        return member.login ? stateOfLogin(*member.login) : Cell::state(member.role, Tone::Muted);
    };
    const auto hours = [](const Member& member) {
        return member.cpuSeconds ? Cell::number(std::llround(*member.cpuSeconds / 3600)) : Cell::none();
    };
    const auto jobs = [](const Member& member) {
        return Cell{jobsOfMember(member), static_cast<double>(member.runningJobs + member.waitingJobs)};
    };
    return makeTable<Member>(
        members,
        {.key = &Member::name,
         .columns =
             {{"User", [](const Member& member) { return Cell{member.name}; }},
              {"State", state},
              {"Accounts", [](const Member& member) { return Cell{accountsOfMember(member).join(", ")}; }},
              {"Jobs", jobs},
              {"CPU hours, 30 d", hours},
              {"Fair share",
               [](const Member& member) { return fairShareOfMember(member.memberships.value(0)); }},
              {"Disk", diskOfMember},
              {"Limits",
               [](const Member& member) { return Cell{member.memberships.value(0).limits.join(", ")}; }},
              {"Logs in with",
               [](const Member& member) { return Cell{member.login ? loginOf(*member.login) : QString()}; },
               Appears::OnRequest}},
         .json = memberJson,
         .facets = {{"user", [](const Member& member) { return QStringList(member.name); }},
                    {"account", accountsOfMember},
                    {"state", [state](const Member& member) { return QStringList(state(member).text); }}},
         .knownValues = {{"state", {"active", "suspended"}}},
         .links = [](const Member& member) { return linksOfUser(member.name); }});
}

QList<details::DetailSection> detailsOfMember(const Member& member)
{
    details::DetailSection login{"Details"};
    if (member.login) {
        login.fields = {{"State", stateOfLogin(*member.login).text},
                        {"Uid", QString::number(member.login->uid)},
                        {"Logs in with", loginOf(*member.login)}};
    } else if (!member.role.isEmpty()) {
        login.fields = {{"Login", "That of the " + member.role}};
        login.links["Login"] = {.title = "Show the credentials", .view = "credentials"};
    }
    if (member.diskMb) {
        login.fields.append({"Home", diskOfMember(member).text});
    }
    const QString jobs = jobsOfMember(member);
    login.fields.append({"Jobs", jobs.isEmpty() ? "none now" : jobs});
    login.links["Jobs"] = linksOfUser(member.name).first();

    QList<details::DetailSection> sections{login};
    for (const Member::Membership& membership : member.memberships) {
        const QString partition = slurm::partitionOf(membership.association);
        const QString remark = sections.size() == 1  ? " (default)"
                               : partition.isEmpty() ? QString()
                                                     : ", in " + partition;
        sections << details::DetailSection{
            "Account " + slurm::accountOf(membership.association) + remark,
            {{"Shares", membership.shares},
             {"Fair share", fairShareOfMember(membership).text},
             {"Limits", membership.limits.isEmpty() ? "none" : membership.limits.join('\n')}}};
    }
    return sections;
}

Fetched fetchPeople(const Options& /*options*/, const jobs::Reader& reader)
{
    const workflows::PeopleOverview overview = workflows::readPeople(reader);
    const auto details = [members = overview.members](const QString& name) {
        const auto found = std::ranges::find(members, name, &Member::name);
        return found != members.end() ? detailsOfMember(*found) : QList<details::DetailSection>();
    };
    return {.table = membersTable(overview.members),
            .caveat = overview.caveat,
            .failure = overview.failure,
            .details = details};
}

} // namespace

SharedTable peopleTable(const Cluster& cluster)
{
    using credentials::Person;
    return makeTable<Person>(
        credentials::peopleOf(cluster),
        {.key = &Person::name,
         .columns = {{"User", [](const Person& person) { return Cell{person.name}; }},
                     {"Uid", [](const Person& person) { return Cell::number(person.uid); }},
                     {"State", stateOfLogin},
                     {"Logs in with", [](const Person& person) { return Cell{loginOf(person)}; }}},
         .json = loginJson});
}

TableSpec usersSpec()
{
    const auto ofNone = [](tasks::Task* (*start)(fleet::Fleet&, const QString&)) {
        return [start](fleet::Fleet& fleet, const QString& cluster, const QStringList&) {
            return start(fleet, cluster);
        };
    };
    const auto ofOne = [](tasks::Task* (*start)(fleet::Fleet&, const QString&, const QString&)) {
        return [start](fleet::Fleet& fleet, const QString& cluster, const QStringList& rows) {
            return start(fleet, cluster, rows.first());
        };
    };
    using enum RowTask::Rows;
    constexpr cluster::Ability logins = cluster::Ability::ManageAccess;
    return {
        .name = "users",
        .noun = "user",
        .summary = "Each person's login, accounts, limits, use and jobs",
        .group = Group::People,
        .filterExample = "account:physics",
        .whenEmpty = "Slurm knows no user yet.",
        .fetch = fetchPeople,
        .fetchEvery = std::chrono::seconds(30),
        .tasks = {{"add", "Add one person", "a", ofNone(actions::addUser), None},
                  {"import", "Add the people of a roster", "I", ofNone(actions::importUsers), None},
                  {"limits", "Change their limits and share", "E", ofOne(actions::editLimitsOfUser)},
                  {"hand over", "Show what they need in order to log in", "H", ofOne(actions::showHandover),
                   One, true, logins},
                  {"renew", "Give them a new key or password", "R", ofOne(actions::renewUser), One, true,
                   logins},
                  {"add to an account", "Let them submit jobs in one more account", "A",
                   ofOne(actions::addUserToAccount), One, true},
                  {"suspend", "End their sessions, and block their login", "S", ofOne(actions::suspendUser),
                   One, true, logins},
                  {"resume", "Let them log in again", "r", ofOne(actions::resumeUser), One, true, logins},
                  {"remove", "Remove them, and keep their files and history", "D", ofOne(actions::removeUser),
                   One, true}},
    };
}

} // namespace hpcdeck::tables
