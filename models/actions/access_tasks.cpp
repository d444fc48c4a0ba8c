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

FormField publicKeyField()
{
    return {.name = "key",
            .label = "Public SSH key",
            .help = "Paste it, or choose its .pub file. Leave it empty to give them a password.",
            .kind = FormField::Kind::File,
            .example = "ssh-ed25519 AAAA…"};
}

QString publicKeyInForm(const FormValues& values)
{
    const QString typed = values["key"];
    try {
        return typed.isEmpty() ? typed : credentials::publicKeyFrom(typed);
    } catch (const Error& error) {
        throw Error::input(error.summary(), {}, error.advice(), "key");
    }
}

FormImpact impactOfLogin(const FormValues& values)
{
    return {{publicKeyInForm(values).isEmpty()
                 ? "They log in with a generated password, which is kept in Vault."
                 : "They log in with that key, and have no password."}};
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
    const FormField user{.name = "user",
                         .label = "Login name",
                         .help = "Lower-case letters, digits, dots, hyphens and underscores.",
                         .example = "ada",
                         .required = true};
    const auto check = [](const FormValues& values) {
        try {
            credentials::requireUserName(values["user"]);
        } catch (const Error& error) {
            throw Error::input(error.summary(), error.why(), error.advice(), "user");
        }
        return impactOfLogin(values);
    };
    return launchForm(
        fleet, name, {deploymentClaim(name)},
        {.title = "Add a user", .form = {{user, publicKeyField()}, check}},
        [name](const Answer& filled, Services& services, Progress& progress) {
            const QString added = filled.values["user"];
            credentials::addPerson({name, added, publicKeyInForm(filled.values)}, services, progress);
            return Result{added + " can log in."};
        });
}

tasks::Task* renewUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return launchForm(
        fleet, name, {deploymentClaim(name)},
        {.title = "Renew the login of " + user, .form = {{publicKeyField()}, impactOfLogin}},
        [name, user](const Answer& filled, Services& services, Progress& progress) {
            credentials::renewPerson({name, user, publicKeyInForm(filled.values)}, services, progress);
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
