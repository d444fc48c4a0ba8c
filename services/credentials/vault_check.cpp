#include "services/credentials/vault_check.h"

#include "services/catalog/secrecy.h"
#include "services/cluster/kind.h"
#include "services/cluster/login.h"
#include "services/cluster/status.h"
#include "services/credentials/owners.h"
#include "services/credentials/people.h"
#include "services/credentials/trial_login.h"
#include "services/deploy/operation.h"
#include "services/deploy/secret_inputs.h"
#include "services/deploy/vault_mount.h"
#include "services/slurm/health.h"

namespace hpcdeck::credentials {
namespace {

QString remedyFor(const Cluster& cluster)
{
    if (cluster::can(cluster, cluster::Ability::Renew)) {
        return "`hpcdeck rotate " + cluster.name + "` writes it again.";
    }
    return "Ask whoever deployed the cluster, then attach it again.";
}

QList<Finding> checkAddress(const Cluster& cluster, const QString& path, const QString& said)
{
    const QString real = cluster.access.host + ':' + QString::number(cluster.access.port);
    if (said == real) {
        return {};
    }
    return {{Severity::Warning, path, "Its host or port no longer matches the cluster", remedyFor(cluster),
             "It says " + said + ", and the head is at " + real + '.', "mismatch"}};
}

QList<Finding> checkEntry(const Cluster& cluster, const QString& path, QStringList keys,
                          const QString& remedy, vault::Vault& vault)
{
    const std::optional<vault::VaultEntry> known = vault.metadata(path);
    if (!known || known->deleted) {
        return {{Severity::Critical,
                 path,
                 known ? "The latest version of this entry is deleted" : "This reference points nowhere",
                 remedy,
                 {},
                 "dangling"}};
    }
    const vault::VaultEntry entry = vault.describe(path);
    QList<Finding> findings;
    keys.removeIf([&](const QString& key) { return entry.keys.contains(key) || !entry.note().isEmpty(); });
    if (!keys.isEmpty()) {
        findings << Finding{
            Severity::Critical, path, "The entry lacks the keys: " + keys.join(", "), remedy, {},
            "missing-keys"};
    }
    const bool isLogin = path == cluster.credentialsRef || path == cluster.adminRef;
    if (isLogin && entry.facts.contains("host")) {
        findings << checkAddress(cluster, path, entry.fact("host") + ':' + entry.fact("port"));
    }
    return findings;
}

QList<Finding> checkEntriesOf(const Cluster& cluster, bool tryLogin, Services& services, Progress& progress)
{
    vault::Vault& vault = services.vault(cluster);
    QList<Finding> findings = checkEntry(cluster, cluster.credentialsRef,
                                         {"username", "password", "host", "port"}, remedyFor(cluster), vault);
    QList<Finding> ofPeople;
    const bool hasPassword = std::none_of(findings.begin(), findings.end(), [](const Finding& found) {
        return found.severity == Severity::Critical;
    });
    if (!cluster.adminRef.isEmpty()) {
        findings << checkEntry(cluster, cluster.adminRef, {"username", "ssh_private_key", "ssh_public_key"},
                               remedyFor(cluster), vault);
    }
    for (const Person& person : peopleOf(cluster)) {
        if (!person.reference.isEmpty()) {
            const QString remedy =
                "`hpcdeck user renew " + cluster.name + ' ' + person.name + "` writes it again.";
            ofPeople << checkEntry(cluster, person.reference, {"username", "password"}, remedy, vault);
        }
    }
    if (tryLogin && hasPassword) {
        // With values being read anyway, the entry's own host and port can be compared too, and not just its
        // metadata's.
        vault::SecretValues values = vault.read(cluster.credentialsRef).value_or(vault::SecretValues());
        findings << checkAddress(cluster, cluster.credentialsRef,
                                 QString::fromUtf8(values["host"].reveal()) + ':' +
                                     QString::fromUtf8(values["port"].reveal()));
    }
    if (tryLogin && hasPassword &&
        !logsInUnnoted(cluster::routeTo(cluster, cluster::Role::Consumer, services).last(), cluster, services,
                       progress)) {
        findings << Finding{Severity::Critical, cluster.credentialsRef, "The password no longer logs in",
                            remedyFor(cluster), "The head refused it.", "login"};
    }
    for (Finding& finding : findings) {
        finding.isFixedByRenewal = cluster::can(cluster, cluster::Ability::Renew);
    }
    return findings + ofPeople;
}

// A deployment cannot be planned, nor destroyed, without its passphrase and its secret inputs.
QList<Finding> checkReferencesOf(const Cluster& cluster, vault::Vault& vault)
{
    const QString remedy = "Restore it with `vault kv undelete`, or from a backup.";
    QList<Finding> findings;
    if (cluster.deployment.encrypted) {
        findings << checkEntry(cluster, deploy::passphraseRef(cluster.deployment), {"passphrase"},
                               "Without it the state cannot be read. " + remedy, vault);
    }
    for (const QString& reference :
         catalog::referencesIn(deploy::DeploymentFolder(cluster.deployment).inputs())) {
        findings << checkEntry(cluster, catalog::entryOf(reference), {catalog::keyOf(reference)},
                               remedy + " Or change the input that refers to it.", vault);
    }
    return findings;
}

QList<Finding> findOrphans(const QList<Cluster>& clusters, vault::Vault& vault, Progress& progress)
{
    QStringList folders{"secret/hpcdeck/state", "secret/hpcdeck/outputs"};
    for (const QString& provider : catalog::hpcProviders()) {
        folders << "secret/" + provider;
    }
    const Owners owners(vault.settings(), clusters);
    QList<Finding> findings;
    for (const QString& folder : folders) {
        try {
            for (const vault::VaultEntry& entry : vault.listAll(folder, progress)) {
                if (!entry.isFolder() && owners.of(entry.path).isEmpty()) {
                    findings << Finding{Severity::Warning,
                                        entry.path,
                                        "No cluster here owns this entry",
                                        "If its cluster is gone, remove it with `vault kv metadata delete`. "
                                        "If a colleague runs it, adopt or attach it.",
                                        {},
                                        "orphan"};
                }
            }
        } catch (const Error& error) {
            if (error.topic() != Error::Topic::Permission) {
                throw;
            }
            findings << Finding{Severity::Info, folder,        "This folder was not searched for orphans",
                                error.advice(), error.cause(), "denied"};
        }
    }
    return findings;
}

} // namespace

QList<Finding> checkVault(bool tryLogins, Services& services, Progress& progress)
{
    const QList<Cluster> clusters = services.store.clusters();
    QList<Finding> findings;
    for (const Cluster& cluster : clusters) {
        const bool isDeployed = cluster::can(cluster, cluster::Ability::Change);
        const bool hasLogin = cluster::can(cluster, cluster::Ability::HandOver);
        // Entries come and go while an operation runs.
        if ((!isDeployed && !hasLogin) || cluster::statusOf(cluster) == cluster::Status::Busy) {
            continue;
        }
        progress.step("Checking the entries of " + cluster.name);
        QList<Finding> own = cluster::standingFindings(cluster, cluster.pending ? cluster::statusOf(cluster)
                                                                                : cluster::Status::Ready);
        try {
            if (hasLogin) {
                own << checkEntriesOf(cluster, tryLogins, services, progress);
            }
            if (isDeployed) {
                own << checkReferencesOf(cluster, services.vault(cluster));
            }
        } catch (const Error& error) {
            progress.throwIfCancelled();
            own << Finding{Severity::Critical, cluster.credentialsRef,
                           error.summary(),    error.advice(),
                           error.why(),        "unchecked"};
        }
        for (Finding& finding : own) {
            finding.cluster = cluster.name;
        }
        findings << own;
    }
    progress.step("Looking for entries without a cluster");
    findings << findOrphans(clusters, services.vault(), progress);
    findings << deploy::findingsAboutMount(services.vault());
    slurm::sortByUrgency(findings);
    return findings;
}

} // namespace hpcdeck::credentials
