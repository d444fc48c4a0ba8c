#include "services/credentials/keys.h"

#include "services/cluster/credential.h"
#include "services/cluster/manifest.h"
#include "services/cluster/through_head.h"
#include "services/core/text.h"
#include "services/deploy/access.h"
#include "services/deploy/node_resources.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::credentials {
namespace {

// A server that is stopped still has its port open, so this waits for its greeting.
constexpr auto silentBusyNodesScript = R"sh(
jobs=$(timeout 12 squeue --all --noheader --states=RUNNING,SUSPENDED --format='%T %N')
for list in $(echo "$jobs" | awk '$1 != "CONFIGURING" { print $2 }' | sort -u); do
  scontrol show hostnames "$list"
done | sort -u | xargs -r -n 1 -P 200 sh -c \
  'timeout 8 bash -c "read -r _ </dev/tcp/$0/22" 2>/dev/null || echo "@silent $0"'
)sh";

// The input for the first apply. The munge key takes only one, and waits for the last.
QJsonObject withNewSshKeys(QJsonObject versions, const QStringList& what)
{
    if (!versions["adding"].toArray().isEmpty()) {
        throw Error("A renewal of keys that was begun with plain OpenTofu is half done.",
                    "The input key_versions still names keys in adding.",
                    "Empty that list, and apply it first.");
    }
    QJsonArray adding;
    for (const QString& name : what) {
        if (const QString key = cluster::credentialCalled(name).version; name != "munge") {
            versions[key] = versions.value(key).toInt(1) + 1;
            adding << key;
        }
    }
    versions["adding"] = adding;
    return versions;
}

QJsonObject withOldKeysRetired(QJsonObject versions, const QStringList& what, const QStringList& behind)
{
    versions["adding"] = QJsonArray();
    if (what.contains("munge")) {
        versions["munge"] = versions.value("munge").toInt(1) + 1;
    }
    if (behind.isEmpty()) {
        versions.remove("oldest_admin_key");
    } else if (what.contains("admin-key") && !versions.value("oldest_admin_key").isDouble()) {
        versions["oldest_admin_key"] = versions.value("admin_key").toInt() - 1;
    }
    return versions;
}

void applyStep(deploy::Operation& operation, const store::PendingOperation& pending, bool again)
{
    const tofu::Plan plan = deploy::planAccess(operation, {{"key_versions", pending.keyVersions}}, again);
    operation.beginBeside(pending);
    try {
        deploy::applyAccess(operation, plan);
    } catch (const Error& error) {
        if (error.kind() == Error::Kind::Cancelled) {
            throw;
        }
        throw Error("The renewal stopped halfway. The admin's key in Vault still logs in.", error.cause(),
                    deploy::conditionForGoingOn(operation) + ", `hpcdeck recover " + operation.cluster.name +
                        "` completes it.",
                    error.kind());
    }
}

// The keys that the newest have replaced, which only the state still has.
struct OldKeys {
    std::shared_ptr<const Secret> admin;
    QString head;
};

OldKeys oldKeysOf(deploy::Operation& operation, const QJsonObject& versions)
{
    const cluster::Manifest manifest(operation.cluster.deployment);
    const QString admin = manifest.adminKey(versions["admin_key"].toInt(1) - 1);
    const QString head = manifest.headKey(versions["host_keys"].toInt(1) - 1);
    OldKeys old;
    for (const QJsonValue& resource :
         deploy::resourcesInState(operation.tofu()->inspectState(operation.progress))) {
        const QString address = resource["address"].toString();
        if (address == admin) {
            old.admin = std::make_shared<Secret>(resource["values"]["private_key_openssh"].toString());
        } else if (address == head) {
            old.head = resource["values"]["public_key_openssh"].toString().trimmed();
        }
    }
    if (!old.admin || old.head.isEmpty()) {
        throw Error("The keys are renewed, but hpcdeck cannot test that the old ones no longer work.",
                    "The state lacks them.",
                    "`hpcdeck audit " + operation.cluster.name + "` shows which keys the nodes accept.");
    }
    return old;
}

bool isRefused(cluster::ThroughHead& through, const ssh::Endpoint& login, Error::Kind refusal)
{
    try {
        through.connect(login);
        return false;
    } catch (const Error& error) {
        if (error.kind() != refusal) {
            throw;
        }
        return true;
    }
}

// Each node is tried with one old key and one new. To refuse the old admin's key it must have shown its new
// host key, and the head has proved the new admin's key there.
void proveOldKeysRefused(deploy::Operation& operation, const store::PendingOperation& pending,
                         const QStringList& behind)
{
    const Cluster& cluster = operation.cluster;
    const bool hasNewAdminKey = pending.credentials.contains("admin-key");
    const bool hasNewHostKeys = pending.credentials.contains("host-keys");
    if (!hasNewAdminKey && !hasNewHostKeys) {
        return;
    }
    operation.progress.step("Proving that the new keys log in, and the old ones do not");
    const OldKeys old = oldKeysOf(operation, pending.keyVersions);
    cluster::ThroughHead through(cluster, operation.services, operation.progress);
    const QString advice = "`hpcdeck audit " + cluster.name +
                           "` shows where the key is. Remove it, and run "
                           "`hpcdeck recover " +
                           cluster.name + "`.";
    ssh::Endpoint knowingOldKey = through.head();
    knowingOldKey.pinnedKey = old.head;
    if (hasNewHostKeys && !isRefused(through, knowingOldKey, Error::Kind::Refused)) {
        throw Error("The head still shows its old host key.", {}, advice);
    }

    QStringList nodes = cluster.deployment.spec.allNodes();
    const QStringList away = behind + through.sleepingNodes();
    nodes.removeIf([&](const QString& node) { return away.contains(node); });
    enum class Proof { Given, OldKeyWorks, NoAnswer };
    const QList<Proof> proofs = through.map(nodes, [&](const QString& node) {
        ssh::Endpoint login =
            node == cluster.deployment.spec.head.name ? through.head() : through.endpointOf(node);
        login.privateKey = hasNewAdminKey ? old.admin : login.privateKey;
        try {
            const bool getsIn = !isRefused(through, login, Error::Kind::Denied);
            return getsIn && hasNewAdminKey ? Proof::OldKeyWorks : Proof::Given;
        } catch (const Error&) {
            return Proof::NoAnswer;
        }
    });
    QMap<Proof, QStringList> byProof;
    for (qsizetype index = 0; index < nodes.size(); ++index) {
        byProof[proofs[index]] << nodes[index];
    }
    if (byProof.contains(Proof::OldKeyWorks)) {
        throw Error("The old admin's key still logs in on " +
                        slurm::briefHostList(byProof[Proof::OldKeyWorks]) + '.',
                    {}, advice);
    }
    if (byProof.contains(Proof::NoAnswer)) {
        operation.progress.warn("The renewal could not be proved on " +
                                slurm::briefHostList(byProof[Proof::NoAnswer]) + ", which did not answer.");
    }
}

} // namespace

void requireBusyNodesAnswer(const deploy::Operation& operation)
{
    const QStringList silent = QString::fromUtf8(operation.runOnHead(silentBusyNodesScript).out)
                                   .split('\n', Qt::SkipEmptyParts)
                                   .filter("@silent ")
                                   .replaceInStrings("@silent ", "");
    if (!silent.isEmpty()) {
        throw Error("Jobs run on " + slurm::briefHostList(silent) + ", where SSH does not answer.",
                    "A node that misses the new munge key loses its jobs, so nothing was renewed.",
                    "Try again once it answers, or its jobs have ended.");
    }
}

QList<Renewed> renewKeys(deploy::Operation& operation, store::PendingOperation pending)
{
    // The state of a killed run may claim a step that did not end.
    const bool isResumed = !pending.keyVersions.isEmpty();
    const bool isAtLastStep = isResumed && pending.keyVersions.value("adding").toArray().isEmpty();
    if (!isResumed) {
        pending.keyVersions =
            withNewSshKeys(deploy::accessInput(operation, "key_versions"), pending.credentials);
    }
    if (!pending.keyVersions.value("adding").toArray().isEmpty()) {
        operation.progress.step("Adding the new keys, and testing them");
        applyStep(operation, pending, isResumed);
    }
    if (!isAtLastStep) {
        pending.keyVersions = withOldKeysRetired(pending.keyVersions, pending.credentials,
                                                 deploy::OutdatedNodes::of(operation).all);
    }
    operation.progress.step("Publishing the new keys, and removing the old ones");
    applyStep(operation, pending, isAtLastStep);

    const QStringList behind = deploy::OutdatedNodes::of(operation).all;
    proveOldKeysRefused(operation, pending, behind);
    if (!behind.isEmpty()) {
        operation.progress.warn(deploy::noteOnOutdatedNodes(behind, operation.cluster));
    }
    QList<Renewed> renewed;
    for (const QString& name : std::as_const(pending.credentials)) {
        renewed << Renewed{name, pending.keyVersions.value(cluster::credentialCalled(name).version).toInt(),
                           true};
    }
    return renewed;
}

} // namespace hpcdeck::credentials
