#include "services/credentials/slurm_accounts.h"

#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/slurm/policy/association_commands.h"

namespace hpcdeck::credentials {
namespace {

constexpr auto awaitEndOfJobsScript =
    R"sh(while sacct -a -X -n -P -S now-1minutes -o User,End | grep -qxF "$0|Unknown"; do sleep 0.5; done)sh";

QStringList associationsAskedFor(const QList<PersonRequest>& requests)
{
    QStringList names;
    for (const PersonRequest& request : requests) {
        if (!request.account.isEmpty()) {
            names << slurm::associationName(request.account, request.user);
        }
    }
    return names;
}

void carryOutAsRoot(const slurm::Edits& edits, const slurm::Policy& policy, slurm::Slurm& slurm)
{
    for (const QStringList& words : slurm::associationCommands(edits, policy)) {
        slurm.perform(QStringList{"sudo", "-n"} + words);
    }
}

} // namespace

QStringList slurmAccountsToAdd(const QList<PersonRequest>& requests, const deploy::Operation& operation)
{
    const QStringList wanted = associationsAskedFor(requests);
    if (wanted.isEmpty()) {
        return {};
    }
    slurm::Slurm slurm = cluster::connectTo(operation.cluster, operation.services, operation.progress);
    QStringList accounts;
    for (const slurm::Restoration& edit : slurm::editsToEnrol(wanted, slurm::readPolicy(slurm))) {
        accounts << (slurm::userOf(edit.target).isEmpty() ? edit.target : QString());
    }
    accounts.removeAll(QString());
    return accounts;
}

void putInSlurmAccounts(const QList<PersonRequest>& requests, const deploy::Operation& operation)
{
    const QStringList wanted = associationsAskedFor(requests);
    if (wanted.isEmpty()) {
        return;
    }
    operation.progress.step("Putting them in their Slurm accounts");
    try {
        slurm::Slurm slurm = cluster::connectTo(operation.cluster, operation.services, operation.progress);
        const slurm::Policy policy = slurm::readPolicy(slurm);
        slurm::Edits edits = slurm::editsToEnrol(wanted, policy);
        for (const QString& association : wanted) {
            const QString inMain = "main/" + slurm::userOf(association);
            if (inMain != association && policy.associations.contains(inMain)) {
                edits << slurm::removalOf(inMain, policy.associations);
            }
        }
        carryOutAsRoot(edits, policy, slurm);
    } catch (const Error& error) {
        operation.progress.warn("They can log in, but may still be in the Slurm account main. " +
                                error.cause() + " `hpcdeck assoc add " + operation.cluster.name + ' ' +
                                wanted.first() + "` puts one of them in their account.");
    }
}

void takeOutOfSlurmAccounts(const QString& user, const deploy::Operation& operation)
{
    try {
        slurm::Slurm slurm = cluster::connectTo(operation.cluster, operation.services, operation.progress);
        const slurm::Policy policy = slurm.read(slurm::queries::policy()).value(0);
        slurm::Edits edits;
        for (const QString& association : policy.associationsOfUser(user)) {
            edits << slurm::removalOf(association, policy.associations);
        }
        // The database refuses until it has heard that their cancelled jobs have ended.
        if (!edits.isEmpty()) {
            slurm.perform({"sh", "-c", awaitEndOfJobsScript, user});
        }
        carryOutAsRoot(edits, policy, slurm);
    } catch (const Error& error) {
        operation.progress.warn(user + " is still in Slurm's accounts. " + error.cause() +
                                " `hpcdeck assoc remove " + operation.cluster.name + " ACCOUNT/" + user +
                                "` takes them out.");
    }
}

} // namespace hpcdeck::credentials
