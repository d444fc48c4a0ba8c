#include "services/deploy/access.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/cluster/manifest.h"
#include "services/core/text.h"
#include "services/deploy/node_resources.h"
#include "services/deploy/provision.h"
#include "services/deploy/revision.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::deploy {
namespace {

constexpr auto outdatedNodesScript = R"sh(
for file in /etc/hpc/behind/*; do
  [ -e "$file" ] || continue
  node=${file##*/}
  { timeout 3 bash -c ': <"/dev/tcp/$0/22"' "$node" 2>/dev/null && echo "@up $node" || echo "@down $node"; } &
done
wait
)sh";

// It succeeds where less than a megabyte, or no inode, is left.
constexpr auto fullHeadScript = R"sh(
stat -f -c '%a %S %c %d' /etc /var/lib /run |
  awk '$1 * $2 < 1048576 || ($3 > 0 && $4 == 0) { full = 1 } END { exit !full }'
)sh";

void requireOnlyAccessChanges(const tofu::Plan& plan, const cluster::Manifest& manifest)
{
    QStringList others;
    for (const Change& change : plan.changes) {
        if (!manifest.isOfAccess(change.address)) {
            others << change.verb() + ' ' + change.address;
        }
    }
    if (!others.isEmpty()) {
        throw Error("This is refused: its plan touches more than keys and users.",
                    "It would also " + others.join(", ") + '.',
                    "Nothing has changed. `hpcdeck drift` shows what differs; apply or undo that first.");
    }
}

bool keepsRetiredKeys(const QJsonObject& versions)
{
    return versions["oldest_admin_key"].isDouble() && versions["adding"].toArray().isEmpty();
}

void applyAsPartOrAlone(Operation& operation, const tofu::Plan& plan)
{
    const bool isPart = operation.hasBegun();
    operation.beginBeside(isPart ? operation.cluster.pending : store::PendingOperation{Work::Access});
    applyAccess(operation, plan);
    if (!isPart) {
        operation.finish();
    }
}

OutdatedNodes outdatedNodesIn(const Output& answer, const Cluster& cluster)
{
    OutdatedNodes behind;
    for (const QString& line : QString::fromUtf8(answer.out).split('\n')) {
        const QString node = line.section(' ', 1);
        if (!line.startsWith("@up ") && !line.startsWith("@down ")) {
            continue;
        }
        if (!cluster.deployment.spec.hasComputeNode(node)) {
            behind.hasRemovedNodes = true;
            continue;
        }
        behind.all << node;
        if (line.startsWith("@up ")) {
            behind.answering << node;
        }
    }
    return behind;
}

} // namespace

OutdatedNodes OutdatedNodes::of(const Cluster& cluster, ssh::Connection& head, Progress& progress)
{
    return outdatedNodesIn(head.run(outdatedNodesScript, progress), cluster);
}

OutdatedNodes OutdatedNodes::of(const Operation& operation)
{
    return outdatedNodesIn(operation.runOnHead(outdatedNodesScript), operation.cluster);
}

bool OutdatedNodes::isWorthCatchingUp(const Cluster& cluster) const
{
    return !answering.isEmpty() || hasRemovedNodes ||
           (all.isEmpty() && keepsRetiredKeys(cluster.deployment.keyVersions));
}

void requireAccessStep(const Cluster& cluster)
{
    if (cluster::can(cluster, cluster::Ability::ManageAccess)) {
        return;
    }
    if (cluster::can(cluster, cluster::Ability::Upgrade)) {
        throw Error::input("The module of " + cluster.name + " is too old to renew keys or add users.", {},
                           "`hpcdeck upgrade " + cluster.name +
                               "` brings it up to date, and replaces no node.");
    }
    throw Error::input("hpcdeck does not manage the keys and users of " + cluster.name + '.',
                       "It does so for clusters of its own hpc module.",
                       "Follow the documentation of the cluster's module.");
}

void requireVaultAndHead(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    operation.progress.step("Checking that Vault is writable and the head answers");
    operation.vault().requireWritable({cluster.credentialsRef, cluster.adminRef});
    try {
        ssh::requireSshServer(cluster::headOf(cluster), operation.progress);
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        QString advice = error.advice();
        if (local::LocalNodes(cluster).isStopped()) {
            advice = "`hpcdeck recover " + cluster.name + "` starts it again.";
        }
        throw Error("The head of " + cluster.name + " cannot be reached, so nothing was changed.",
                    error.cause(), advice);
    }
    requireHeadAnswers(operation);
    requireNotOlderThanHead(operation);
}

Error cannotLogIn(const Cluster& cluster, const Error& error)
{
    const bool isOfKeys = error.kind() == Error::Kind::Denied ||
                          (error.kind() == Error::Kind::Refused && error.topic() == Error::Topic::Other);
    const QString outdated = "If this home was restored, the keys may have been renewed after its backup was "
                             "made: restore a later one, such as the .latest beside it. ";
    return {"hpcdeck cannot log in to " + cluster.name + '.', error.cause(),
            (isOfKeys ? outdated : QString()) + error.advice()};
}

QString conditionForGoingOn(const Operation& operation)
{
    if (const QString folder = fullFolderOf(operation.cluster); !folder.isEmpty()) {
        return "The disk that holds " + folder + " is full. Once it has room";
    }
    try {
        if (operation.runOnHead(fullHeadScript).ok()) {
            return "The head's disk is full. Once it has room";
        }
    } catch (const Error&) {
        return "Once Vault and the head answer";
    }
    return "Once Vault and the head answer, or the cause above is fixed";
}

QJsonObject accessInput(Operation& operation, const QString& name)
{
    bool isPlain = false;
    const QJsonObject values = operation.folder().values(&isPlain);
    if (isPlain || values.contains(name)) {
        return values[name].toObject();
    }
    // The script may compute it.
    operation.repairState();
    operation.ensureInitialised();
    for (const QJsonValue& resource : resourcesInState(operation.tofu()->inspectState(operation.progress))) {
        if (resource["address"] == cluster::Manifest(operation.cluster.deployment).accessStep()) {
            return resource["values"]["input"][name].toObject();
        }
    }
    return {};
}

tofu::Plan planAccess(Operation& operation, const QJsonObject& values, bool again)
{
    requireNotOlderThanHead(operation);
    if (!values.isEmpty()) {
        operation.propose(values);
    }
    const cluster::Manifest manifest(operation.cluster.deployment);
    tofu::PlanOptions options{.targets = manifest.accessTargets()};
    if (again) {
        options.replace << manifest.accessStep();
    }
    tofu::Plan plan = operation.plan(options);
    requireOnlyAccessChanges(plan, manifest);
    return plan;
}

void applyAccess(Operation& operation, const tofu::Plan& plan)
{
    store::Deployment& deployment = operation.cluster.deployment;
    if (!plan.changes.isEmpty()) {
        operation.apply(plan);
    }
    const QJsonObject inputs = operation.folder().inputs();
    deployment.users = inputs["users"].toObject(deployment.users);
    deployment.keyVersions = inputs["key_versions"].toObject(deployment.keyVersions);
    learnAccess(operation.cluster, operation.vault());
    operation.save();
}

QStringList catchUp(Operation& operation, OutdatedNodes behind)
{
    if (!behind.answering.isEmpty() || behind.hasRemovedNodes) {
        operation.progress.step("Updating the keys and users on the nodes that were down");
        applyAsPartOrAlone(operation, planAccess(operation, {}, true));
        behind = OutdatedNodes::of(operation);
    }
    QJsonObject versions = operation.folder().inputs().value("key_versions").toObject();
    if (behind.all.isEmpty() && keepsRetiredKeys(versions)) {
        operation.progress.step("Taking the retired keys out of Vault");
        versions.remove("oldest_admin_key");
        applyAsPartOrAlone(operation, planAccess(operation, {{"key_versions", versions}}));
    }
    return behind.all;
}

void catchUpOrWarn(Operation& operation, const OutdatedNodes& behind)
{
    try {
        catchUp(operation, behind);
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        operation.progress.warn("The nodes that were down are not up to date yet. " + error.cause());
    }
}

QString noteOnOutdatedNodes(const QStringList& nodes, const Cluster& cluster)
{
    return slurm::briefHostList(nodes) +
           " did not answer, and still has the old keys and users. `hpcdeck recover " + cluster.name +
           "` or `hpcdeck watch` brings it up to date once it is back.";
}

} // namespace hpcdeck::deploy
