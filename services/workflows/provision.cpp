#include "services/workflows/provision.h"

#include "services/core/ports.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "services/workflows/local_nodes.h"
#include "services/workflows/login.h"
#include "services/workflows/outputs.h"

namespace hpcdeck {
namespace {

std::chrono::seconds patienceFor(const Cluster& cluster, const Store& store)
{
    // A cloud's nodes install their packages at first boot.
    return std::chrono::seconds(store.setting("ready_timeout").toInt(cluster.isLocal() ? 120 : 1800));
}

} // namespace

QStringList unregisteredNodes(const QStringList& expected, const Snapshot& snapshot)
{
    QStringList missing = expected;
    missing.removeIf([&](const QString& name) { return snapshot.node(name) != nullptr && snapshot.node(name)->isRegistered(); });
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
        if (const auto entry = wasOurs ? std::nullopt : operation.vault().metadata(path); entry && !entry->denied) {
            const QString owner = entry->fact("deployment_id");
            throw Error::input("The Vault path " + path + " is taken.",
                               owner.isEmpty() ? "Something else has written it." : "It belongs to the deployment " + owner + '.',
                               "Choose another requester id.", "requester_unique_id");
        }
    }
    operation.vault().requireWritable(cluster.deployment.encrypted && !before ? entries << passphraseRef(cluster.deployment) : entries);
}

void requireFreePort(const QJsonObject& values, const Cluster& cluster)
{
    const int port = values["ssh_port"].toInt();
    if (cluster.isLocal() && port > 0 && port != cluster.access.port && !isLoopbackPortFree(port)) {
        throw Error::input(QString("Port %1 is taken.").arg(port), {}, "Choose another ssh_port.", "ssh_port");
    }
}

void learnAccess(Cluster& cluster, Vault& vault)
{
    if (cluster.credentialsRef.isEmpty()) {
        return;
    }
    const VaultEntry entry = vault.metadata(cluster.credentialsRef).value_or(VaultEntry());
    QJsonObject facts = entry.facts;
    if (!facts.contains("host")) {
        // The contract promises only the entry's keys.
        SecretValues values = vault.read(cluster.credentialsRef).value_or(SecretValues());
        for (const char* key : {"username", "host", "port"}) {
            facts[key] = QString::fromUtf8(values[key].reveal());
        }
    }
    Access& access = cluster.access;
    access.host = facts["host"].toString();
    access.port = facts["port"].toString().toInt() > 0 ? facts["port"].toString().toInt() : 22;
    access.user = facts["username"].toString();
    access.headKey = facts["host_key"].toString(access.headKey);
    access.nodeKey = facts["node_host_key"].toString();
    if (access.host.isEmpty()) {
        throw Error("The entry " + cluster.credentialsRef + " does not say where the cluster is.",
                    entry.path.isEmpty() ? "It does not exist." : "It has no key \"host\".",
                    "Check the path: it should be the consumer's entry.");
    }
    cluster.renewed = entry.updated.isValid() ? entry.updated : cluster.renewed;
}

void awaitNodes(Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    // Someone else's module sets its nodes up in its own time, and is reached with the operator's own login.
    if (!cluster.hasSlurm() || cluster.deployment.wired) {
        return;
    }
    operation.progress.step("Waiting for " + counted(cluster.deployment.computeNodes.size(), "node") + " to register with Slurm");
    const std::chrono::seconds patience = patienceFor(cluster, operation.with.store);
    const QDeadlineTimer deadline(patience);
    std::optional<Slurm> slurm;
    while (true) {
        try {
            if (!slurm || !slurm->connection().isAlive()) {
                slurm.emplace(connectTo(cluster, operation.with, operation.progress));
            }
            const QStringList missing =
                unregisteredNodes(cluster.deployment.computeNodes, *slurm->snapshot(operation.progress, Section::Nodes));
            if (missing.isEmpty()) {
                return;
            }
            if (deadline.hasExpired()) {
                throw Error(
                    QString("After %1, %2 not registered with Slurm: %3.")
                        .arg(duration(patience.count()), counted(missing.size(), "node has", "nodes have"), foldHostList(missing)),
                    {}, "`hpcdeck health " + cluster.name + " --check-nodes` looks for the cause. Once it is mended, recover the cluster.");
            }
        } catch (const Error& error) {
            if (deadline.hasExpired() || error.kind() == Error::Kind::Cancelled || (error.isFinal() && !slurm)) {
                throw;
            }
        }
        operation.progress.pause(std::chrono::milliseconds(cluster.isLocal() ? 250 : 5000));
    }
}

void provision(Operation& operation, const Plan& plan)
{
    Cluster& cluster = operation.cluster;
    learnOutputs(operation, operation.apply(plan));
    cluster.unfinished.replace.clear();
    LocalNodes(cluster).sweepExtraNodes(operation.progress);
    learnAccess(cluster, operation.vault());
    operation.save();
    awaitNodes(operation);
    operation.finish();
}

} // namespace hpcdeck
