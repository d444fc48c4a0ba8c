#include "services/deploy/provision.h"

#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/deploy/outputs.h"
#include "services/deploy/vault_mount.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::deploy {
namespace {

void requireUsableMount(const Operation& operation)
{
    const bool moduleWrites = !operation.cluster.credentialsRef.isEmpty();
    for (const Finding& finding : findingsAboutMount(operation.vault())) {
        if (finding.severity != Severity::Critical) {
            operation.progress.warn(finding.message + ". " + finding.advice);
        } else if (moduleWrites) {
            throw Error(finding.message + '.', {}, finding.advice, Error::Kind::Refused);
        }
    }
}

// Slurm takes a node down that has booted without its order, and the node then resumes itself.
QStringList rejoiningNodes(const QStringList& expected, const slurm::Snapshot& snapshot)
{
    // Those of rejoin.sh.
    static const QStringList reasons{"Node unexpectedly rebooted", "Resumed"};
    QStringList rejoining = expected;
    rejoining.removeIf([&](const QString& name) {
        const slurm::Node* node = snapshot.node(name);
        // Slurm 24.11 keeps the reason of a node that was resumed.
        return node == nullptr || node->state != u"DOWN" || !reasons.contains(node->reason);
    });
    return rejoining;
}

QStringList awaitedNodes(const Cluster& cluster, const slurm::Snapshot& snapshot)
{
    QStringList awaited = unregisteredNodes(cluster.deployment.computeNodes, snapshot);
    if (cluster.unfinished.operation == "start" || cluster.unfinished.operation == "recovery") {
        awaited << rejoiningNodes(cluster.deployment.computeNodes, snapshot);
        awaited.removeDuplicates();
    }
    return awaited;
}

void takeAccessFrom(const QJsonObject& facts, store::Access& access)
{
    access.host = facts["host"].toString();
    const int port = facts["port"].toString().toInt();
    access.port = port > 0 ? port : 22;
    access.user = facts["username"].toString();
    access.headKey = facts["host_key"].toString(access.headKey);
    access.nodeKey = facts["node_host_key"].toString();
}

// Where a node's set-up fails, the operator must be able to log in and fix the cause.
QJsonObject applyKeepingAWayIn(Operation& operation, const tofu::Plan& plan)
{
    try {
        return operation.apply(plan);
    } catch (const Error& error) {
        Cluster& cluster = operation.cluster;
        if (error.topic() != Error::Topic::NodeSetUp) {
            throw;
        }
        if (cluster.access.host.isEmpty()) {
            const auto entry = operation.vault().metadata(cluster.adminRef);
            takeAccessFrom(entry.value_or(vault::VaultEntry()).facts, cluster.access);
            operation.save();
        }
        throw Error(error.summary(), error.why(),
                    "`hpcdeck ssh " + cluster.name + " --admin` logs in to the head, and with --node to a " +
                        "compute node. Once the cause is fixed, `hpcdeck recover " + cluster.name +
                        "` runs the set-up again.");
    }
}

} // namespace

QStringList unregisteredNodes(const QStringList& expected, const slurm::Snapshot& snapshot)
{
    QStringList missing = expected;
    missing.removeIf([&](const QString& name) {
        return snapshot.node(name) != nullptr && snapshot.node(name)->isRegistered();
    });
    return missing;
}

void requireOwnEntries(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    operation.with.store.requireFreeEntries(cluster);
    const std::optional<Cluster> before = operation.with.store.find(cluster.name);
    QStringList entries{cluster.credentialsRef, cluster.adminRef};
    entries.removeAll(QString());
    for (const QString& path : entries) {
        const bool wasOurs = before && (path == before->credentialsRef || path == before->adminRef);
        if (wasOurs) {
            continue;
        }
        const std::optional<vault::VaultEntry> entry = operation.vault().metadata(path);
        if (entry && !entry->denied) {
            const QString owner = entry->fact("deployment_id");
            throw Error::input("The Vault path " + path + " is taken.",
                               owner.isEmpty() ? "Something else has written it."
                                               : "It belongs to the deployment " + owner + '.',
                               "Choose another requester id.", "requester_unique_id");
        }
    }
    if (cluster.deployment.encrypted && !before) {
        entries << passphraseRef(cluster.deployment);
    }
    operation.vault().requireWritable(entries);
    if (!before && !entries.isEmpty()) {
        requireUsableMount(operation);
    }
}

void learnAccess(Cluster& cluster, vault::Vault& vault)
{
    if (cluster.credentialsRef.isEmpty()) {
        return;
    }
    const vault::VaultEntry entry = vault.metadata(cluster.credentialsRef).value_or(vault::VaultEntry());
    QJsonObject facts = entry.facts;
    if (!facts.contains("host")) {
        // The contract promises only the entry's keys.
        vault::SecretValues values = vault.read(cluster.credentialsRef).value_or(vault::SecretValues());
        for (const char* key : {"username", "host", "port"}) {
            facts[key] = QString::fromUtf8(values[key].reveal());
        }
    }
    takeAccessFrom(facts, cluster.access);
    if (cluster.access.host.isEmpty()) {
        throw Error("The entry " + cluster.credentialsRef + " does not say where the cluster is.",
                    entry.path.isEmpty() ? "It does not exist." : "It has no key \"host\".",
                    "Check the path: it should be the consumer's entry.");
    }
    if (entry.updated.isValid()) {
        cluster.renewed = entry.updated;
    }
}

providers::Patience patienceFor(const Operation& operation)
{
    providers::Patience patience = cluster::providerOf(operation.cluster).patience();
    const QJsonValue own = operation.with.store.setting("ready_timeout");
    patience.limit = std::chrono::seconds(own.toInteger(patience.limit.count()));
    return patience;
}

void awaitNodes(Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    if (!cluster::kindOf(cluster).answersForNodes() || !cluster.hasWayIn()) {
        return;
    }
    operation.progress.step("Waiting for " + counted(cluster.deployment.computeNodes.size(), "node") +
                            " to register with Slurm");
    const providers::Patience patience = patienceFor(operation);
    const QDeadlineTimer deadline(patience.limit);
    std::optional<slurm::Slurm> slurm;
    while (true) {
        try {
            if (!slurm || !slurm->connection().isAlive()) {
                slurm.emplace(cluster::connectTo(cluster, operation.with, operation.progress));
            }
            const QStringList missing =
                awaitedNodes(cluster, *slurm->snapshot(operation.progress, {&slurm::queries::nodes()}));
            if (missing.isEmpty()) {
                return;
            }
            if (deadline.hasExpired()) {
                throw Error(
                    QString("After %1, %2 not registered with Slurm: %3.")
                        .arg(duration(patience.limit.count()),
                             counted(missing.size(), "node has", "nodes have"), slurm::foldHostList(missing)),
                    {},
                    "`hpcdeck health " + cluster.name +
                        " --check-nodes` looks for the cause. Once it is fixed, recover the cluster.");
            }
        } catch (const Error& error) {
            if (deadline.hasExpired() || error.kind() == Error::Kind::Cancelled ||
                (error.isFinal() && !slurm)) {
                throw;
            }
        }
        operation.progress.pause(patience.interval);
    }
}

void provision(Operation& operation, const tofu::Plan& plan)
{
    Cluster& cluster = operation.cluster;
    learnOutputs(operation, applyKeepingAWayIn(operation, plan));
    cluster.unfinished.replace.clear();
    cluster::providerOf(cluster).removeExtraNodes(cluster, operation.progress);
    learnAccess(cluster, operation.vault());
    operation.save();
    awaitNodes(operation);
    operation.finish();
}

} // namespace hpcdeck::deploy
