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

} // namespace hpcdeck::actions
