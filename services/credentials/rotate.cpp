#include "services/credentials/rotate.h"

#include "services/cluster/credential.h"
#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/core/text.h"
#include "services/credentials/entry_secrets.h"
#include "services/credentials/keys.h"
#include "services/credentials/other_modules.h"
#include "services/credentials/password.h"
#include "services/deploy/access.h"
#include "services/deploy/running_jobs.h"

namespace hpcdeck::credentials {
namespace {

void requireRenewable(const Cluster& cluster, const QStringList& what)
{
    const bool lacksEntry =
        cluster::can(cluster, cluster::Ability::ProveRenewal) && cluster.credentialsRef.isEmpty();
    if (what != QStringList("password")) {
        deploy::requireAccessStep(cluster);
    }
    if (!cluster::can(cluster, cluster::Ability::Renew) || lacksEntry) {
        throw Error::input(cluster.name + " has no credentials to renew.",
                           "Its module has no input credentials_version.",
                           "Follow the module's own documentation to renew them.");
    }
    cluster::requireNotStopped(cluster);
    // Another module's renewal is a whole apply, which would also carry out what is unfinished.
    const Work left = cluster.pending.work;
    const bool needsWholeApply = !cluster::can(cluster, cluster::Ability::ProveRenewal);
    const bool hasNoHead = left == Work::Destroy || left == Work::Stop || cluster.access.host.isEmpty();
    if (cluster.pending && left != Work::Rotate && (needsWholeApply || hasNoHead)) {
        throw cluster::mustRecoverFirst(cluster);
    }
}

void review(const store::PendingOperation& pending, const deploy::Operation& operation)
{
    Question question{.title = "Renew " + cluster::titleOfCredentials(pending.credentials) + " of " +
                               operation.cluster.name + '?',
                      .detail = "No node is replaced, and no job is lost.\n" +
                                effectsOf(pending.credentials, pending.revoke)};
    const Cluster& cluster = operation.cluster;
    if (pending.credentials.contains("admin-key") && cluster.deployment.spec.isElastic() &&
        !cluster::isLocal(cluster)) {
        question.detail += "\nThe credential with which the head switches its nodes is renewed too.";
    }
    if (pending.credentials.contains("munge")) {
        question.warnings = deploy::warningOfRunningJobs(operation.cluster, {}, "will pause", operation);
    }
    operation.progress.require(question);
}

// What an interrupted renewal has left, joined with what is asked for now.
store::PendingOperation pendingFor(const RotateRequest& request, const store::PendingOperation& left)
{
    store::PendingOperation pending{
        .work = Work::Rotate, .revoke = request.revoke, .credentials = request.what};
    if (left.work == Work::Rotate) {
        pending.revoke |= left.revoke;
        pending.credentials =
            cluster::credentialNames(cluster::credentialNames(left.credentials) + request.what);
    }
    return pending;
}

QList<Renewed> renew(deploy::Operation& operation, const RotateRequest& request)
{
    const store::PendingOperation left = operation.cluster.pending;
    store::PendingOperation pending = pendingFor(request, left);
    requireRenewable(operation.cluster, pending.credentials);
    if (!cluster::can(operation.cluster, cluster::Ability::ProveRenewal)) {
        return {renewByMarker(operation, request)};
    }
    deploy::requireVaultAndHead(operation);
    // A password alone is asked about with its plan.
    const bool hasKeys = pending.credentials != QStringList("password");
    if (hasKeys && !request.agreed) {
        review(pending, operation);
    }

    if (pending.credentials.contains("munge") && left.work != Work::Rotate) {
        requireBusyNodesAnswer(operation);
    }

    QList<Renewed> renewed;
    if (left.work == Work::Rotate && !left.keyVersions.isEmpty()) {
        renewed << renewKeys(operation, left);
        pending.credentials.removeIf([&](const QString& name) { return left.credentials.contains(name); });
    }
    // Nobody knows which of its steps an interrupted one had done, and a whole new one is right after any.
    if (pending.credentials.contains("password")) {
        renewed << renewPassword(operation, pending, request.agreed || hasKeys);
        pending.credentials.removeAll("password");
        pending.revoke = false;
    }
    if (!pending.credentials.isEmpty()) {
        renewed << renewKeys(operation, pending);
    }
    operation.finish();
    return renewed;
}

} // namespace

QList<Renewed> rotate(const RotateRequest& request, Services& services, Progress& progress)
{
    if (request.revoke && !request.what.contains("password")) {
        throw Error::input("Revoking is possible only together with a new password.", {},
                           "Add password to --what.");
    }
    QStringList detail = request.what == QStringList("password") ? QStringList() : request.what;
    if (request.revoke) {
        detail << "and revoke";
    }
    QList<Renewed> renewed;
    deploy::Operation::run({.cluster = request.name, .operation = "rotate", .detail = detail.join(' ')},
                           services, progress,
                           [&](deploy::Operation& operation) { renewed = renew(operation, request); });
    return renewed;
}

void completeRenewal(deploy::Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    if (areSecretsOfEntry(cluster.pending.credentials, cluster)) {
        completeRenewalOfSecrets(operation);
        return;
    }
    renew(operation, {.name = cluster.name, .what = cluster::credentialNames(cluster.pending.credentials)});
}

QString effectsOf(const QStringList& what, bool revoke)
{
    QStringList effects;
    for (const QString& name : what) {
        if (name == "password" && revoke) {
            effects << "The user's SSH keys are removed too, and their logins ended. Batch jobs go on.";
        } else if (name != "password" || !what.contains("munge")) {
            effects << cluster::credentialCalled(name).effect;
        }
    }
    return effects.join('\n');
}

QString outcomeOf(const QList<Renewed>& renewed)
{
    const Renewed& first = renewed.first();
    if (renewed.size() == 1 && first.what == "password") {
        return QString("Renewed to version %1. ").arg(first.version) +
               (first.isProved ? "The new password logs in, and the old one does not."
                               : "It was not proved: the module's entry does not say how.");
    }
    QStringList names;
    for (const Renewed& one : renewed) {
        names << one.what;
    }
    return "Renewed " + cluster::titleOfCredentials(names) +
           ". What is new works, and what is old is refused.";
}

} // namespace hpcdeck::credentials
