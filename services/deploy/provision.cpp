#include "services/deploy/provision.h"

#include "services/cloud/clouds.h"
#include "services/cluster/credential.h"
#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/cluster/manifest.h"
#include "services/core/text.h"
#include "services/deploy/kept_home.h"
#include "services/deploy/outputs.h"
#include "services/deploy/readiness.h"
#include "services/deploy/revision.h"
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

void takeAccessFrom(const QJsonObject& facts, store::Access& access)
{
    access.host = facts["host"].toString();
    const int port = facts["port"].toString().toInt();
    access.port = port > 0 ? port : 22;
    access.user = facts["username"].toString();
    access.headKey = facts["host_key"].toString(access.headKey);
    access.nodeKey = facts["node_host_key"].toString();
    access.nextNodeKey = facts["next_node_host_key"].toString();
}

// A key that was never renewed is as old as the admin's entry.
void learnAgesOfKeys(Cluster& cluster, vault::Vault& vault)
{
    const vault::VaultEntry entry = vault.metadata(cluster.adminRef).value_or(vault::VaultEntry());
    for (const cluster::Credential& credential : cluster::allCredentials()) {
        const QJsonValue renewed = entry.facts[credential.version + "_renewed"];
        if (renewed.isString()) {
            cluster.keysRenewed[credential.version] = renewed;
        } else if (!credential.isPassword() && entry.created.isValid() && entry.created < cluster.created) {
            cluster.keysRenewed[credential.version] = entry.created.toUTC().toString(Qt::ISODate);
        }
    }
}

// Makes the hosts that the plan gave to new nodes an input, so that no later group moves them. The entry of a
// node that was removed stays, until another node has its host.
void pinNodeAddresses(const Operation& operation)
{
    const DeploymentFolder folder = operation.folder();
    const QJsonObject planned = cluster::Manifest(operation.cluster.deployment).nodeAddresses();
    const QJsonObject given = folder.values().value("node_addresses").toObject();
    const QVariantList taken = planned.toVariantMap().values();
    QJsonObject pinned = planned;
    for (const QString& node : given.keys()) {
        if (!taken.contains(given[node].toVariant())) {
            pinned[node] = planned.contains(node) ? planned[node] : given[node];
        }
    }
    if (pinned != given) {
        folder.propose({{"node_addresses", pinned}});
        folder.commit();
    }
}

// Where a node's set-up fails, the operator must be able to log in and fix the cause.
QJsonObject applyKeepingAWayIn(Operation& operation, const tofu::Plan& plan)
{
    try {
        return operation.apply(plan);
    } catch (const Error& error) {
        Cluster& cluster = operation.cluster;
        pinNodeAddresses(operation);
        const cloud::Cloud* cloud = cluster::cloudWithAdapterOf(cluster);
        const QString advice = cloud != nullptr ? cloud->adviceOn(error.why()) : QString();
        if (!advice.isEmpty()) {
            throw Error(error.summary(), error.why(), advice + ' ' + error.advice(), error.kind());
        }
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

void requireOwnEntries(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    operation.services.store.requireFreeEntries(cluster);
    const std::optional<Cluster> before = operation.services.store.find(cluster.name);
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
                    "Check the path: it should be the user's entry.");
    }
    // New host keys write the entry again, with the password that it had.
    const QString marker = entry.fact("credentials_version");
    const bool isSamePassword =
        cluster.renewed.isValid() && !marker.isEmpty() && marker == cluster.renewedMarker;
    if (entry.updated.isValid() && !isSamePassword) {
        cluster.renewed = entry.updated;
        cluster.renewedMarker = marker;
    }
    if (cluster::can(cluster, cluster::Ability::ManageAccess)) {
        learnAgesOfKeys(cluster, vault);
    }
}

void provision(Operation& operation, const tofu::Plan& plan, const QStringList& awaited)
{
    Cluster& cluster = operation.cluster;
    learnOutputs(operation, applyKeepingAWayIn(operation, plan));
    pinNodeAddresses(operation);
    const int minutesToSetUp = cluster::traitsOf(cluster).value("set_up")["minutes"].toInt();
    if (cluster.pending.work == Work::Create && minutesToSetUp > 0) {
        cluster.deployment.settingUpUntil = QDateTime::currentDateTimeUtc().addSecs(minutesToSetUp * 60LL);
    }
    cluster.pending.replace.clear();
    cluster.deployment.isMovingHome = false;
    if (const QString kept = std::exchange(cluster.deployment.homeFrom, {}); !kept.isEmpty()) {
        forgetKeptHome(kept, operation.vault());
    }
    learnAccess(cluster, operation.vault());
    // To an older folder, the nodes that were added since would look like leftovers.
    if (cluster.pending.work == Work::Create || isKnownToBeCurrent(operation)) {
        local::LocalNodes(cluster).sweepExtraNodes(operation.progress);
    }
    operation.save();
    finishOnceReady(operation, awaited);
}

} // namespace hpcdeck::deploy
