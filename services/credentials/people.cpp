#include "services/credentials/people.h"

#include "services/cluster/login.h"
#include "services/cluster/status.h"
#include "services/core/text.h"
#include "services/credentials/new_account.h"
#include "services/credentials/password.h"
#include "services/credentials/slurm_accounts.h"
#include "services/deploy/access.h"
#include "services/ssh/host_keys.h"

#include <QRegularExpression>

namespace hpcdeck::credentials {
namespace {

using Edit = std::function<void(deploy::Operation& operation, QJsonObject& users)>;

// `others` are as many as are changed together with the request's user.
void changePeople(const QString& verb, const PersonRequest& request, Services& services, Progress& progress,
                  const Edit& edit, qsizetype others = 0)
{
    const auto work = [&](deploy::Operation& operation) {
        const Cluster& cluster = operation.cluster;
        deploy::requireAccessStep(cluster);
        cluster::requireNotStopped(cluster);
        if (cluster.pending.isAnyOf({Work::Rotate, Work::Destroy, Work::Stop})) {
            throw cluster::mustRecoverFirst(cluster);
        }
        deploy::requireVaultAndHead(operation);
        QJsonObject users = deploy::accessInput(operation, "users");
        operation.cluster.deployment.users = users;
        edit(operation, users);
        if (!operation.hasBegun()) {
            return;
        }
        operation.finish();
        if (const QStringList behind = deploy::OutdatedNodes::of(operation).all; !behind.isEmpty()) {
            progress.warn(deploy::noteOnOutdatedNodes(behind, cluster));
        }
    };
    requireUserName(request.user);
    const QString detail = others == 0 ? request.user : request.user + " and " + counted(others, "other");
    deploy::Operation::run({.cluster = request.cluster, .operation = "user " + verb, .detail = detail},
                           services, progress, work);
}

tofu::Plan planAndAsk(deploy::Operation& operation, const QJsonObject& users, const Question& question)
{
    tofu::Plan plan = deploy::planAccess(operation, {{"users", users}});
    operation.progress.require(question);
    return plan;
}

void applyUsers(deploy::Operation& operation, const tofu::Plan& plan)
{
    // From here on they may exist, so that they can be listed and removed after a failure.
    operation.cluster.deployment.users = operation.folder().inputs().value("users").toObject();
    operation.beginBeside({Work::Access});
    deploy::applyAccess(operation, plan);
}

Secret passwordOf(const Person& person, const deploy::Operation& operation)
{
    if (person.reference.isEmpty()) {
        return {};
    }
    return std::move(operation.vault().read(person.reference).value_or(vault::SecretValues())["password"]);
}

// Only its owner could try a key.
void proveLoginOf(const QString& user, const deploy::Operation& operation, Secret before)
{
    const Person person = personCalled(user, operation.cluster);
    if (!person.reference.isEmpty() && !person.suspended) {
        const Cluster theirs = asSeenBy(user, operation.cluster);
        provePassword(operation, cluster::routeTo(theirs, cluster::Role::Consumer, operation.services).last(),
                      std::move(before));
    }
}

QString wayInOf(const PersonRequest& request)
{
    return request.publicKey.isEmpty()
               ? "a new password, which is put in Vault"
               : "the key " + ssh::fingerprintOf(request.publicKey.section(' ', 0, 1));
}

Question reviewOfAdding(const QList<PersonRequest>& requests, const QList<NewAccount>& accounts,
                        const QStringList& newInSlurm)
{
    const PersonRequest& first = requests.first();
    QStringList lines;
    if (requests.size() == 1) {
        lines << QString("They get the uid %1 on every node, and log in on the head with %2. %3")
                     .arg(QString::number(accounts.first().uid), wayInOf(first),
                          accounts.first().noteOnHome());
    } else {
        const qsizetype passwords = std::ranges::count(requests, QString(), &PersonRequest::publicKey);
        lines << "Each gets a home, and a login on the head. With a key of their own: " +
                     grouped(requests.size() - passwords) +
                     ". With a new password, which is put in Vault: " + grouped(passwords) + '.';
    }
    QMap<QString, QStringList> bySlurmAccount;
    for (qsizetype index = 0; index < requests.size(); ++index) {
        bySlurmAccount[requests[index].account] << requests[index].user;
        if (requests.size() > 1 && accounts[index].formerUid != 0) {
            lines << requests[index].user + ": " + accounts[index].noteOnHome();
        }
    }
    for (const QString& account : bySlurmAccount.keys()) {
        const QString place = account.isEmpty()              ? "In the usual account"
                              : newInSlurm.contains(account) ? "In the new Slurm account " + account
                                                             : "In the Slurm account " + account;
        if (requests.size() > 1 || !account.isEmpty()) {
            lines << place + ": " + bySlurmAccount[account].join(", ") + '.';
        }
    }
    return {.title = "Add " + (requests.size() == 1 ? first.user : counted(requests.size(), "user")) +
                     " to " + first.cluster + '?',
            .detail = lines.join('\n')};
}

void setField(QJsonObject& users, const QString& user, const QString& name, const QJsonValue& value)
{
    QJsonObject fields = users.value(user).toObject();
    fields.insert(name, value);
    users[user] = fields;
}

void setSuspended(bool suspended, const PersonRequest& request, Services& services, Progress& progress)
{
    const QString verb = suspended ? "suspend" : "resume";
    changePeople(verb, request, services, progress, [&](deploy::Operation& operation, QJsonObject& users) {
        if (personCalled(request.user, operation.cluster).suspended == suspended &&
            !operation.cluster.pending) {
            return;
        }
        setField(users, request.user, "suspended", suspended);
        const Question question{
            .title = capitalised(verb) + ' ' + request.user + " on " + request.cluster + '?',
            .detail = suspended ? "Their sessions end, and they cannot log in. Their jobs keep running."
                                : "They can log in again, as they did before."};
        applyUsers(operation, planAndAsk(operation, users, question));
    });
}

// Empty where Slurm cannot be asked, which must not keep anyone from being locked out.
QStringList jobsOf(const QString& user, const deploy::Operation& operation)
{
    QStringList ids;
    try {
        const slurm::SharedSnapshot snapshot =
            cluster::connectTo(operation.cluster, operation.services, operation.progress)
                .snapshot(operation.progress, {&slurm::queries::jobs()});
        for (const slurm::Job& job : snapshot->jobs) {
            if (job.user == user) {
                ids << job.id;
            }
        }
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        operation.progress.warn("Any jobs of " + user + " are left, as Slurm could not be asked. " +
                                error.summary());
    }
    return ids;
}

// An empty name is the first one's.
store::Login loginCalled(const QString& name, const Cluster& cluster)
{
    QStringList names;
    for (const store::Login& login : cluster.deployment.logins) {
        if (name.isEmpty() || name == login.name || name == login.user) {
            return login;
        }
        names << login.name;
    }
    throw Error::input(cluster.name + " has no account \"" + name.left(40) + "\" to hand over.", {},
                       "It has: " + names.join(", ") + '.', "user");
}

} // namespace

QList<Person> peopleOf(const Cluster& cluster)
{
    QList<Person> people;
    const QJsonObject& users = cluster.deployment.users;
    for (const QString& name : users.keys()) {
        const QString key = users[name]["public_key"].toString();
        people << Person{name, users[name]["uid"].toInteger(), users[name]["suspended"].toBool(), key,
                         key.isEmpty() ? cluster.entryOf(name) : QString()};
    }
    return people;
}

Person personCalled(const QString& name, const Cluster& cluster)
{
    for (const Person& person : peopleOf(cluster)) {
        if (person.name == name) {
            return person;
        }
    }
    throw Error::input(cluster.name + " has no user \"" + name.left(40) + "\".",
                       name == cluster.access.user
                           ? "That is the cluster's first user. `hpcdeck rotate` renews their password."
                           : "",
                       didYouMean(name, cluster.deployment.users.keys()) + "`hpcdeck user list " +
                           cluster.name + "` shows them.");
}

Cluster asSeenBy(const QString& user, Cluster cluster)
{
    if (!cluster.deployment.logins.isEmpty()) {
        const store::Login login = loginCalled(user, cluster);
        cluster.credentialsRef = login.reference;
        cluster.access.user = login.user;
        cluster.access.port = cluster.access.port > 0 ? cluster.access.port : 22;
    } else if (!user.isEmpty()) {
        cluster.credentialsRef = personCalled(user, cluster).reference;
        cluster.access.user = user;
    }
    return cluster;
}

void requireUserName(const QString& user)
{
    if (!user.contains(QRegularExpression(R"(\A[a-z_][a-z0-9_.-]{0,31}\z)"))) {
        throw Error::input(
            "That is not a valid user name.", {},
            "Use up to 32 lower-case letters, digits, dots, hyphens or underscores, starting with a letter.",
            "user");
    }
}

Error PersonRequest::blame(const Error& error) const
{
    return origin.isEmpty() ? error
                            : Error::input(origin + ": " + error.summary(), error.why(),
                                           error.advice() + " Nobody was added.", "file");
}

void addPeople(const QList<PersonRequest>& requests, Services& services, Progress& progress)
{
    const auto add = [&](deploy::Operation& operation, QJsonObject& users) {
        const QList<NewAccount> accounts = planAccounts(requests, users, operation);
        const QStringList newInSlurm = slurmAccountsToAdd(requests, operation);
        const tofu::Plan plan = planAndAsk(operation, users, reviewOfAdding(requests, accounts, newInSlurm));
        for (const NewAccount& account : accounts) {
            account.moveFormerHome(operation);
        }
        applyUsers(operation, plan);
        putInSlurmAccounts(requests, operation);
        // All passwords take the same way, so one stands for them.
        const auto hasPassword = [](const PersonRequest& request) { return request.publicKey.isEmpty(); };
        if (const auto tried = std::ranges::find_if(requests, hasPassword); tried != requests.end()) {
            proveLoginOf(tried->user, operation, {});
        }
    };
    changePeople("add", requests.first(), services, progress, add, requests.size() - 1);
}

void renewPerson(const PersonRequest& request, Services& services, Progress& progress)
{
    changePeople("renew", request, services, progress, [&](deploy::Operation& operation, QJsonObject& users) {
        const Person person = personCalled(request.user, operation.cluster);
        Secret before = passwordOf(person, operation);
        const int version = users.value(request.user).toObject().value("password_version").toInt(1);
        setField(users, request.user, "password_version", version + 1);
        setField(users, request.user, "public_key", orNull(request.publicKey));
        const Question question{
            .title = "Renew the login of " + request.user + " on " + request.cluster + '?',
            .detail = "They log in with " + wayInOf(request) + ", and no longer with their " +
                      (person.publicKey.isEmpty() ? "old password." : "old key.")};
        applyUsers(operation, planAndAsk(operation, users, question));
        proveLoginOf(request.user, operation, std::move(before));
    });
}

void suspendPerson(const PersonRequest& request, Services& services, Progress& progress)
{
    setSuspended(true, request, services, progress);
}

void resumePerson(const PersonRequest& request, Services& services, Progress& progress)
{
    setSuspended(false, request, services, progress);
}

void removePerson(const PersonRequest& request, Services& services, Progress& progress)
{
    changePeople(
        "remove", request, services, progress, [&](deploy::Operation& operation, QJsonObject& users) {
            const QString user = personCalled(request.user, operation.cluster).name;
            users.remove(user);
            const tofu::Plan plan = planAndAsk(
                operation, users,
                {.title = "Remove " + user + " from " + request.cluster + '?',
                 .detail = "Their logins end, and their account and password go. /home/" + user +
                           " is kept. They leave Slurm's accounts, and their jobs stay in its history."});
            if (const QStringList jobs = jobsOf(user, operation); !jobs.isEmpty()) {
                progress.require(
                    {.kind = Question::Kind::Consent,
                     .title = "Cancel " + counted(jobs.size(), "job") + " of " + user + '?',
                     .detail = "No job can run without its account. To let them finish, stop here and "
                               "suspend " +
                               user + " until then.",
                     .warnings = {"These are cancelled: " + jobs.mid(0, 20).join(", ") +
                                  (jobs.size() > 20 ? ", and more." : ".")},
                     .consent = "cancel-jobs",
                     .verb = "Cancel the jobs"});
                cluster::connectTo(operation.cluster, services, progress)
                    .perform({"sudo", "-n", "scancel", "--user=" + user}, progress);
            }
            applyUsers(operation, plan);
            takeOutOfSlurmAccounts(user, operation);
        });
}

QStringList loginEntriesOf(const Cluster& cluster)
{
    QStringList paths{cluster.credentialsRef, cluster.adminRef};
    for (const Person& person : peopleOf(cluster)) {
        paths << person.reference;
    }
    paths.removeAll(QString());
    return paths;
}

} // namespace hpcdeck::credentials
