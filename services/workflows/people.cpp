#include "services/workflows/people.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/core/exports.h"
#include "services/core/files.h"
#include "services/core/text.h"
#include "services/credentials/handover.h"
#include "services/credentials/roster.h"
#include "services/slurm/policy/association_commands.h"
#include "services/workflows/act.h"
#include <QDir>

namespace hpcdeck::workflows {
namespace {

// With the accounts that Slurm lacks.
QStringList associationsToAdd(const QList<credentials::PersonRequest>& requests, const slurm::Snapshot& now)
{
    const slurm::Policy policy = slurm::policyIn(now).value_or(slurm::Policy());
    QStringList names;
    for (const credentials::PersonRequest& request : requests) {
        if (!policy.associations.contains(request.account) && !names.contains(request.account)) {
            names << request.account;
        }
        if (policy.associations.contains(
                names.emplace_back(slurm::associationName(request.account, request.user)))) {
            request
                .blame(Error::input(request.user + " is in the account " + request.account + " already.", {},
                                    "Leave them out.", "user"))
                .raise();
        }
    }
    return names;
}

void actOnAssociations(const QString& verb, const Cluster& cluster,
                       const std::function<QStringList(const slurm::Snapshot&)>& findTargets,
                       Services& services, Progress& progress)
{
    requireActions(cluster);
    slurm::Slurm slurm = cluster::connectTo(cluster, services, progress);
    const QStringList targets = findTargets(*slurm.snapshot(progress, {&slurm::queries::policy()}));
    const auto lend = [&](const std::function<void(slurm::Slurm&)>& work) { work(slurm); };
    const Proposal proposal = propose({&slurm::associationActions(), verb, targets}, slurm, progress);
    if (const std::optional<Error> failure =
            reviewAndAct(proposal, cluster, lend, services, progress).failure()) {
        failure->raise();
    }
}

} // namespace

bool managesLogins(const Cluster& cluster)
{
    return cluster::can(cluster, cluster::Ability::ManageAccess) ||
           cluster::can(cluster, cluster::Ability::Upgrade) ||
           !cluster::can(cluster, cluster::Ability::Watch);
}

QStringList associationsOf(const QString& user, const slurm::Snapshot& now)
{
    const slurm::Policy policy = slurm::policyIn(now).value_or(slurm::Policy());
    QStringList names = policy.associationsOfUser(user);
    if (names.isEmpty()) {
        throw Error::input("The user \"" + user.left(40) + "\" is in none of Slurm's accounts.", {},
                           "Add them to an account first. `hpcdeck users NAME` lists who is in one.");
    }
    names.move(names.indexOf(policy.defaultAssociationOf(user)), 0);
    return names;
}

void addPeople(QList<credentials::PersonRequest> requests, Services& services, Progress& progress)
{
    const Cluster cluster = services.store.cluster(requests.first().cluster);
    for (credentials::PersonRequest& request : requests) {
        credentials::requireUserName(request.user);
        request.account = request.account.isEmpty()
                              ? QString()
                              : slurm::policyNameFrom(request.account, "account", "account");
    }
    if (managesLogins(cluster)) {
        credentials::addPeople(requests, services, progress);
        return;
    }
    for (const credentials::PersonRequest& request : std::as_const(requests)) {
        if (request.account.isEmpty()) {
            request
                .blame(Error::input(request.user + " needs an account.",
                                    "hpcdeck makes no logins on " + cluster.name +
                                        ", and only adds users to Slurm's accounts.",
                                    "Name one, with --account or in a column account.", "account"))
                .raise();
        }
    }
    if (std::ranges::any_of(requests, [](const credentials::PersonRequest& request) {
            return !request.publicKey.isEmpty();
        })) {
        progress.warn("The keys are not used, as hpcdeck makes no logins on " + cluster.name + '.');
    }
    actOnAssociations("add", cluster, std::bind_front(associationsToAdd, requests), services, progress);
}

void removePerson(const credentials::PersonRequest& request, Services& services, Progress& progress)
{
    const Cluster cluster = services.store.cluster(request.cluster);
    if (managesLogins(cluster)) {
        credentials::removePerson(request, services, progress);
    } else {
        actOnAssociations("remove", cluster, std::bind_front(associationsOf, request.user), services,
                          progress);
    }
}

QString importPeople(const ImportRequest& request, Services& services, Progress& progress)
{
    const bool hasHandovers = managesLogins(services.store.cluster(request.cluster));
    QList<credentials::PersonRequest> people = credentials::readRoster(request.roster);
    const QFileInfo roster(request.roster);
    const QDir folder(request.folder.isEmpty()
                          ? roster.absolutePath() + '/' + roster.completeBaseName() + "-handover"
                          : request.folder);
    QStringList files;
    for (credentials::PersonRequest& person : people) {
        person.cluster = request.cluster;
        files << folder.absoluteFilePath(person.user + ".txt");
    }
    if (hasHandovers) {
        requireWritable(files, "folder", progress);
    }
    workflows::addPeople(people, services, progress);
    if (!hasHandovers) {
        return counted(people.size(), "user") + " added to Slurm's accounts.";
    }

    const Cluster cluster = services.store.cluster(request.cluster);
    folder.mkpath(".");
    for (qsizetype index = 0; index < people.size(); ++index) {
        writeFile(files[index],
                  credentials::handoverOf(credentials::asSeenBy(people[index].user, cluster), services)
                      .text()
                      .toUtf8());
    }
    return counted(people.size(), "user") + " added. What each needs in order to log in is in " +
           folder.absolutePath() + '.';
}

} // namespace hpcdeck::workflows
