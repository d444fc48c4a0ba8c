#include "models/actions/access_tasks.h"

#include "models/actions/launch.h"
#include "services/cluster/credential.h"
#include "services/core/text.h"
#include "services/credentials/fleet_renewal.h"
#include "services/credentials/people.h"
#include "services/monitor/audit.h"

namespace hpcdeck::actions {
namespace {

tasks::Task* startRenewal(fleet::Fleet& fleet, const QString& title,
                          const credentials::RotateRequest& request)
{
    return operate(fleet, request.name, title, [request](Services& services, Progress& progress) {
        return Result{credentials::outcomeOf(credentials::rotate(request, services, progress))};
    });
}

// What is wrong is said, and it is asked again.
QString askForKey(const QString& user, Progress& progress)
{
    for (QString problem;;) {
        const QString typed = progress.askForText("How does " + user + " log in?",
                                                  problem + "Paste their public SSH key, or the path of its "
                                                            "file. Leave it empty for a password in Vault.",
                                                  "ssh-ed25519 AAAA…");
        try {
            return typed.isEmpty() ? typed : credentials::publicKeyFrom(typed);
        } catch (const Error& error) {
            problem = error.summary() + '\n';
        }
    }
}

tasks::Task* changeUser(fleet::Fleet& fleet, const credentials::PersonRequest& request, const QString& doing,
                        const QString& done,
                        void (*workflow)(const credentials::PersonRequest&, Services&, Progress&))
{
    return operate(fleet, request.cluster, doing + ' ' + request.user,
                   [=](Services& services, Progress& progress) {
                       workflow(request, services, progress);
                       return Result{request.user + ' ' + done};
                   });
}

} // namespace

tasks::Task* renew(fleet::Fleet& fleet, const QString& name, Agreement agreement)
{
    return startRenewal(fleet, "Renewing the password",
                        {.name = name, .agreed = agreement == Agreement::Given});
}

tasks::Task* renewAndRevoke(fleet::Fleet& fleet, const QString& name)
{
    return startRenewal(fleet, "Renewing and revoking", {.name = name, .revoke = true});
}

tasks::Task* renewCredential(fleet::Fleet& fleet, const QString& name, const QString& what)
{
    const QStringList names = cluster::credentialNames({what});
    const QString title = names.size() > 1 ? "everything" : cluster::titleOfCredentials(names);
    return startRenewal(fleet, "Renewing " + title, {.name = name, .what = names});
}

tasks::Task* renewDue(fleet::Fleet& fleet)
{
    QStringList claims;
    for (const fleet::Summary& summary : fleet.summaries()) {
        if (summary.isRenewalDue()) {
            claims << deploymentClaim(summary.cluster.name);
        }
    }
    return launch(
        fleet, wholeFleet, "Renewing what is due", claims, [](Services& services, Progress& progress) {
            const QList<credentials::Renewal> renewals = credentials::rotateFleet(
                credentials::renewalsOf(services.store.clusters(), {"password"}, true), services, progress);
            QList<Finding> failures;
            for (const credentials::Renewal& renewal : renewals) {
                if (renewal.failure) {
                    failures << Finding{Severity::Critical, renewal.cluster, renewal.failure->summary(),
                                        renewal.failure->advice(), renewal.failure->why()};
                }
            }
            return Result{QString("Renewed %1 of %2.")
                              .arg(renewals.size() - failures.size())
                              .arg(counted(renewals.size(), "password")),
                          failures};
        });
}

tasks::Task* handOverSecret(fleet::Fleet& fleet, const QString& name, const QString& user,
                            credentials::HandoverSecret which, const std::function<void(Secret)>& deliver)
{
    return launch(fleet, name, "Handing over", {}, [=](Services& services, Progress& progress) {
        credentials::handOverSecret(credentials::asSeenBy(user, services.store.cluster(name)), which,
                                    services, progress, deliver);
        return Result{credentials::clipboardNote(which)};
    });
}

tasks::Task* audit(fleet::Fleet& fleet, const QString& name)
{
    // It waits for an operation, which would leave the nodes behind what is set.
    return operate(fleet, name, "Looking at who can get in", [name](Services& services, Progress& progress) {
        const QList<Finding> findings = monitor::audit(services.store.cluster(name), services, progress);
        return Result{monitor::verdictOfAudit(findings), findings};
    });
}

tasks::Task* addUser(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Adding a user", [name](Services& services, Progress& progress) {
        const QString user =
            progress.askForText("What is the new user's login name?",
                                "Lower-case letters, digits, hyphens and underscores.", "ada");
        credentials::requireUserName(user);
        credentials::addPerson({name, user, askForKey(user, progress)}, services, progress);
        return Result{user + " can log in."};
    });
}

tasks::Task* renewUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return operate(fleet, name, "Renewing the login of " + user,
                   [name, user](Services& services, Progress& progress) {
                       credentials::renewPerson({name, user, askForKey(user, progress)}, services, progress);
                       return Result{"The login of " + user + " is renewed."};
                   });
}

tasks::Task* showHandover(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return launch(fleet, name, "Handing over", {}, [name, user](Services& services, Progress& progress) {
        const Cluster theirs = credentials::asSeenBy(user, services.store.cluster(name));
        progress.output(credentials::handoverOf(theirs, services).text().trimmed());
        return Result{"This is what " + user + " needs in order to log in."};
    });
}

tasks::Task* suspendUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return changeUser(fleet, {name, user}, "Suspending", "is suspended.", credentials::suspendPerson);
}

tasks::Task* resumeUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return changeUser(fleet, {name, user}, "Resuming", "can log in.", credentials::resumePerson);
}

tasks::Task* removeUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return changeUser(fleet, {name, user}, "Removing", "is removed. Their files are kept.",
                      credentials::removePerson);
}

} // namespace hpcdeck::actions
