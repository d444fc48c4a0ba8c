#include "services/credentials/password.h"

#include "services/cluster/credential.h"
#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/cluster/manifest.h"
#include "services/cluster/status.h"
#include "services/core/text.h"
#include "services/credentials/lock_out.h"
#include "services/credentials/trial_login.h"
#include "services/deploy/access.h"
#include "services/deploy/missing.h"
#include "services/deploy/outputs.h"
#include "services/deploy/plan_facts.h"
#include "services/deploy/provision.h"
#include "services/deploy/readiness.h"
#include "services/slurm/host_list.h"
#include "services/tofu/address.h"

#include <QRegularExpression>

#include <future>

namespace hpcdeck::credentials {
namespace {

// As the consumer, so that no link of theirs can aim root at another's file. Jobs run elsewhere, and are not
// touched.
constexpr auto revokeScript = R"sh(
set -e
cd /
sudo -n -H -u "$user" sh -c 'chmod u+rwx ~ ~/.ssh 2>/dev/null
    rm -rf ~/.ssh/authorized_keys ~/.ssh/authorized_keys2'
sudo -n pkill -KILL -u "$user" -x 'sshd|sshd-session' || [ $? = 1 ]
)sh";

// Returns the consumer's login with the new password, as Vault has it.
ssh::Endpoint applyRenewal(deploy::Operation& operation, const tofu::Plan& plan, const Secret& before)
{
    try {
        operation.apply(plan);
        return cluster::routeTo(operation.cluster, cluster::Role::Consumer, operation.services).last();
    } catch (const Error& error) {
        const QString consequence = consumersStanding(operation.cluster, before, operation.services);
        const QString advice = deploy::conditionForGoingOn(operation) + ", `hpcdeck recover " +
                               operation.cluster.name +
                               "` sets and publishes a new password. The admin's key is unchanged.";
        if (error.kind() == Error::Kind::Cancelled) {
            operation.progress.warn(consequence + ' ' + advice);
            throw;
        }
        throw Error("The renewal stopped halfway. " + consequence, error.cause(), advice, error.kind());
    }
}

void revokeOtherWaysIn(const deploy::Operation& operation)
{
    operation.progress.step("Removing the user's SSH keys and ending their logins");
    const Output output =
        cluster::connectTo(operation.cluster, operation.services, operation.progress)
            .connection()
            .run("user=" + shellQuote(operation.cluster.access.user).toUtf8() + revokeScript,
                 operation.progress);
    if (!output.ok()) {
        throw Error("The password is renewed, but the user's keys and logins were not revoked.",
                    output.complaint(),
                    "Fix that on the head, then run `hpcdeck recover " + operation.cluster.name + "`.");
    }
}

// Whatever else is wrong with the cluster is worth a word, but is no reason to keep an old password.
void warnOfTheRest(const deploy::Operation& operation, const tofu::Plan& plan,
                   std::future<QStringList>& absent)
{
    for (const Change& drifted : plan.drift) {
        if (!drifted.address.contains("vault_kv_secret")) {
            operation.progress.warn(drifted.title + " has changed outside hpcdeck, and was left as it is.");
        }
    }
    try {
        if (const QStringList nodes = absent.get(); !nodes.isEmpty()) {
            operation.progress.warn(slurm::foldHostList(nodes) +
                                    " is gone or does not respond. `hpcdeck drift " + operation.cluster.name +
                                    "` tells more.");
        }
    } catch (const Error& error) {
        operation.progress.warn("The nodes could not be checked. " + error.summary());
    }
}

QStringList absentNodes(const Cluster& cluster, Services& services)
{
    Progress unasked;
    const slurm::SharedSnapshot snapshot =
        cluster::connectTo(cluster, services, unasked).snapshot(unasked, {&slurm::queries::nodes()});
    QStringList nodes = deploy::unregisteredNodes(cluster.deployment.spec.computeNodes(), *snapshot) +
                        local::LocalNodes(cluster).stoppedNodes();
    nodes.removeDuplicates();
    return nodes;
}

} // namespace

QString nextMarker(const QString& stored, const QString& published)
{
    static const QRegularExpression counter(R"(\A(.*?)(\d{1,15})\z)");
    const QString latest = compareNaturally(published, stored) > 0 ? published : stored;
    const QRegularExpressionMatch match = counter.match(latest);
    if (!match.hasMatch()) {
        return latest + "-2";
    }
    const QString next = QString::number(match.captured(2).toLongLong() + 1);
    return match.captured(1) + next.rightJustified(match.capturedLength(2), '0');
}

void requireOnlyCredentialChanges(const tofu::Plan& plan, const store::Deployment& deployment)
{
    const cluster::Manifest manifest(deployment);
    QStringList others;
    bool renews = false;
    for (const Change& change : plan.changes) {
        const bool stays = change.action != Change::Action::Destroy;
        renews = renews || (stays && manifest.isPassword(change.address));
        if (!stays || !manifest.isOfPassword(change.address)) {
            others << change.verb() + ' ' + change.address;
        }
    }
    if (!others.isEmpty()) {
        throw Error("The renewal is refused: its plan touches more than the credentials.",
                    "It would also " + others.join(", ") + '.',
                    "Nothing has changed. `hpcdeck drift` shows what differs; apply or undo that first.");
    }
    if (!renews) {
        throw Error("The renewal is refused: its plan makes no new password.", {},
                    "Nothing has changed. Check that the module's password depends on credentials_version.");
    }
}

Renewed renewPassword(deploy::Operation& operation, const store::PendingOperation& pending, bool isAgreed)
{
    Cluster& cluster = operation.cluster;
    vault::Vault& vault = operation.vault();
    // Either may have been deleted, which the renewal fixes.
    Secret before = std::move(vault.read(cluster.credentialsRef).value_or(vault::SecretValues())["password"]);
    const QString published =
        vault.metadata(cluster.credentialsRef).value_or(vault::VaultEntry()).fact("credentials_version");

    cluster.deployment.marker = nextMarker(cluster.deployment.marker, published);
    operation.propose({{"credentials_version", cluster.deployment.marker}});
    // Aimed at the entries, the plan leaves drift elsewhere alone.
    const tofu::Plan plan = operation.plan({.targets = cluster.deployment.entryAddresses});
    requireOnlyCredentialChanges(plan, cluster.deployment);
    if (!isAgreed) {
        operation.progress.require(
            {.title = "Renew the password of " + cluster.access.user + " on " + cluster.name + '?',
             .detail = effectsOf({"password"}, pending.revoke),
             .changes = plan.changes});
    }

    operation.beginBeside(pending);
    const ssh::Endpoint fresh = applyRenewal(operation, plan, before);
    auto absent = std::async(std::launch::async, absentNodes, cluster, std::ref(operation.services));
    provePassword(operation, fresh, std::move(before));
    if (pending.revoke) {
        revokeOtherWaysIn(operation);
    }
    const vault::VaultEntry entry = vault.metadata(cluster.credentialsRef).value_or(vault::VaultEntry());
    cluster.renewed = QDateTime::currentDateTimeUtc();
    cluster.renewedMarker = cluster.deployment.marker;
    warnOfTheRest(operation, plan, absent);
    return {"password", cluster::passwordVersion(entry), true};
}

void provePassword(const deploy::Operation& operation, const ssh::Endpoint& fresh, Secret before)
{
    operation.progress.step("Proving that the new password logs in, and the old one does not");
    const Cluster& cluster = operation.cluster;
    ssh::Endpoint stale = fresh;
    stale.password = std::make_shared<Secret>(std::move(before));
    // A server takes its time over a wrong password, so both are tried at once.
    auto staleWorks = std::async(std::launch::async, [&] {
        Progress unasked;
        return !stale.password->isEmpty() && cluster::logsIn(stale, cluster, unasked);
    });

    const QString advice =
        "See the head's sshd and PAM settings, then run `hpcdeck recover " + cluster.name + "`.";
    const auto onHead = [&](const QByteArray& script) { return operation.runOnHead(script); };
    if (!logsInUnnoted(fresh, cluster, onHead, operation.progress)) {
        throw Error("The new password does not log in.", {}, advice);
    }
    if (staleWorks.get()) {
        throw Error("The old password still logs in.", {}, advice);
    }
}

} // namespace hpcdeck::credentials
