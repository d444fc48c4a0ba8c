#include "models/tables/specs/people.h"

#include "models/actions/access_tasks.h"
#include "models/tables/registry.h"
#include "services/core/text.h"
#include "services/credentials/people.h"
#include "services/ssh/host_keys.h"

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

} // namespace

SharedTable peopleTable(const Cluster& cluster)
{
    using credentials::Person;
    const auto state = [](const Person& person) {
        return person.suspended ? Cell::state("suspended", Tone::Warning) : Cell::state("active", Tone::Good);
    };
    const auto json = [](const Person& person) {
        return QJsonObject{{"name", person.name},
                           {"uid", person.uid},
                           {"suspended", person.suspended},
                           {"reference", orNull(person.reference)},
                           {"public_key", orNull(person.publicKey)}};
    };
    const auto links = [](const Person& person) {
        QList<Link> all{{.title = "Show their jobs", .view = "jobs", .filter = "user:" + person.name}};
        return all;
    };
    return makeTable<Person>(
        credentials::peopleOf(cluster),
        {.key = &Person::name,
         .columns = {{"User", [](const Person& person) { return Cell{person.name}; }},
                     {"Uid", [](const Person& person) { return Cell::number(person.uid); }},
                     {"State", state},
                     {"Logs in with", [](const Person& person) { return Cell{loginOf(person)}; }}},
         .json = json,
         .facets = {{"user", [](const Person& person) { return QStringList(person.name); }},
                    {"state", [state](const Person& person) { return QStringList(state(person).text); }}},
         .knownValues = {{"state", {"active", "suspended"}}},
         .links = links});
}

TableSpec usersSpec()
{
    const auto add = [](fleet::Fleet& fleet, const QString& cluster, const QStringList&) {
        return actions::addUser(fleet, cluster);
    };
    const auto ofOne = [](tasks::Task* (*start)(fleet::Fleet&, const QString&, const QString&)) {
        return [start](fleet::Fleet& fleet, const QString& cluster, const QStringList& rows) {
            return start(fleet, cluster, rows.first());
        };
    };
    return {
        .name = "users",
        .noun = "user",
        .summary = "The users that you have added to the cluster",
        .group = Group::People,
        .needs = cluster::Ability::ManageAccess,
        .filterExample = "state:suspended",
        .whenEmpty = "You have not added a user yet. The first user and the admin are under Credentials.",
        .fromStore = [](const Cluster& cluster, Services&) { return peopleTable(cluster); },
        .tasks = {{"add", "Give someone an account on every node, and a login", "a", add,
                   RowTask::Rows::None},
                  {"hand over", "Show what they need in order to log in", "H", ofOne(actions::showHandover)},
                  {"renew", "Give them a new key or password", "R", ofOne(actions::renewUser)},
                  {"suspend", "End their sessions, and block their login", "S", ofOne(actions::suspendUser),
                   RowTask::Rows::One, true},
                  {"resume", "Let them log in again", "r", ofOne(actions::resumeUser), RowTask::Rows::One,
                   true},
                  {"remove", "Remove their account, and keep their files", "D", ofOne(actions::removeUser),
                   RowTask::Rows::One, true}},
    };
}

} // namespace hpcdeck::tables
