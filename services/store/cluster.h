#pragma once

#include "services/store/cluster_spec.h"
#include "services/store/pending_operation.h"
#include "services/store/roll.h"
#include "services/vault/settings.h"

#include <QDateTime>
#include <QJsonObject>
#include <QStringList>

namespace hpcdeck::store {

// What an hour of a cluster cost when its cloud was last asked.
struct ListPrice {
    double running = 0;
    double stopped = 0;
    QString currency;   // Empty where it is not known.
    double idle = 0;    // With the elastic nodes off.
    QJsonObject groups; // Of one node that is on, by its group.

    void fields(auto& field)
    {
        field("running", running);
        field("stopped", stopped);
        field("currency", currency);
        field("idle", idle);
        field("groups", groups);
    }
};

// An account that a catalog entry's module has made, for handing over.
struct Login {
    QString name; // As the entry calls it, such as "guests".
    QString user;
    QString reference;
    bool hasPassword = false; // Or else a private key.

    void fields(auto& field)
    {
        field("name", name);
        field("user", user);
        field("reference", reference);
        field("has_password", hasPassword);
    }
};

// The OpenTofu side of a cluster that hpcdeck provisions.
struct Deployment {
    QString id;
    QString folder;
    QString module;       // Its name in the catalog.
    QString moduleCall;   // The label of that module's call in the script.
    QString moduleFolder; // Relative to `folder`.
    QString account;
    bool encrypted = true;
    bool adopted = false;       // The folder is someone else's, and stays when the cluster goes.
    bool generatedRoot = false; // hpcdeck writes its root from a catalog entry, and it has no script.
    QStringList clouds;         // With a generated root: those whose accounts it takes.
    QJsonObject outputs;
    QString secretOutputs; // The Vault entry that holds those that are masked.
    bool hasSecretInputs = false;
    QJsonObject leftovers; // Cloud resources that a killed run began and the state lacks: their ids, where
                           // known, by address.
    bool stopped = false;  // On purpose.
    ListPrice price;
    QJsonObject reservations;  // Those that nodes were taken out of, as they were, until they have them back.
    QString homeFrom;          // The id of the kept home that it is taking up, until it has.
    bool isMovingHome = false; // It has a volume, and /home may still be on the head's disk.
    QList<Login> logins;
    QDateTime settingUpUntil; // Its nodes set themselves up after the apply, and Slurm has not answered yet.

    // What the last plan showed.
    QString resourceId; // The script's deployment_id, which is `id` unless its author chose another.
    QString nodesFolder;
    QString marker;
    ClusterSpec spec;
    QJsonObject manifest; // Only cluster::Manifest reads it.
    QJsonObject traits;   // Of its catalog entry. Only cluster::traitsOf reads them.
    QStringList entryAddresses;
    QStringList resources;
    QJsonObject users; // These two are the inputs of those names.
    QJsonObject keyVersions;

    bool isHomeOnVolume() const { return spec.hasVolume() && !isMovingHome; }

    void fields(auto& field)
    {
        field("id", id);
        field("folder", folder);
        field("module", module);
        field("module_call", moduleCall);
        field("module_folder", moduleFolder);
        field("account", account);
        field("encrypted", encrypted);
        field("adopted", adopted);
        field("wired", generatedRoot);
        field("clouds", clouds);
        field("outputs", outputs);
        field("secret_outputs", secretOutputs);
        field("has_secret_inputs", hasSecretInputs);
        field("strays", leftovers);
        field("stopped", stopped);
        field("price", price);
        field("reservations", reservations);
        field("home_from", homeFrom);
        field("moving_home", isMovingHome);
        field("logins", logins);
        field("setting_up_until", settingUpUntil);
        field("resource_id", resourceId);
        field("nodes_folder", nodesFolder);
        field("marker", marker);
        field("spec", spec);
        field("manifest", manifest);
        field("traits", traits);
        field("entry_addresses", entryAddresses);
        field("resources", resources);
        field("users", users);
        field("key_versions", keyVersions);
    }
};

// The way in: as the operator would give it to `ssh`, or as a deployment published it.
struct Access {
    QString host;
    QString user;
    int port = 0;
    QString identityFile;
    QString sshConfig;
    QJsonObject hostKeys; // Those that the operator accepted, by host.
    QString headKey;      // Those that a deployment made.
    QString nodeKey;
    QString nextNodeKey;        // While the host keys are being renewed.
    bool isThisMachine = false; // Slurm's commands run here, with no SSH.

    void fields(auto& field)
    {
        field("host", host);
        field("user", user);
        field("port", port);
        field("identity_file", identityFile);
        field("ssh_config", sshConfig);
        field("host_keys", hostKeys);
        field("head_key", headKey);
        field("node_key", nodeKey);
        field("next_node_key", nextNodeKey);
        field("this_machine", isThisMachine);
    }
};

struct Preferences {
    QString actions = "direct"; // direct, sudo or off
    QString slurmBin;
    int maxAgeDays = 0; // Of the consumer's password; none where 0.
    int timeoutSeconds = 30;
    QString sshUser;
    QString sshIdentityFile;
    QString sshClient = "auto"; // auto or openssh
    QString slurmCluster;
    int refreshSeconds = 3;
    int adminKeyMaxAgeDays = 0;
    int hostKeysMaxAgeDays = 0;
    int mungeMaxAgeDays = 0;
    QString unattendedMunge = "off"; // on or off
    QString expires;                 // In ISO 8601.
    bool isDrainedForExpiry = false; // It has expired, and waits for its jobs.
    QJsonObject acknowledged;        // By the kind of finding.

    void fields(auto& field)
    {
        field("actions", actions);
        field("slurm_bin", slurmBin);
        field("max_age_days", maxAgeDays);
        field("timeout", timeoutSeconds);
        field("ssh_user", sshUser);
        field("ssh_identity_file", sshIdentityFile);
        field("ssh_client", sshClient);
        field("slurm_cluster", slurmCluster);
        field("refresh", refreshSeconds);
        field("admin_key_max_age_days", adminKeyMaxAgeDays);
        field("host_keys_max_age_days", hostKeysMaxAgeDays);
        field("munge_max_age_days", mungeMaxAgeDays);
        field("unattended_munge", unattendedMunge);
        field("expires", expires);
        field("drained_for_expiry", isDrainedForExpiry);
        field("acknowledged", acknowledged);
    }
};

// A change of the cluster that the standing backup does not have yet.
struct BackupLag {
    QDateTime since; // Invalid where there is none.
    QString failure; // Why it could not be written.

    void fields(auto& field)
    {
        field("since", since);
        field("failure", failure);
    }
};

struct Cluster {
    QString name;
    QString provider; // "attached" where someone else runs it.
    QDateTime created;
    Deployment deployment;
    Access access;
    Preferences preferences;
    PendingOperation pending;
    Roll roll;
    BackupLag backupLag;

    vault::VaultSettings vault;
    QString credentialsRef;
    QString adminRef;
    QDateTime renewed;       // Of the password.
    QString renewedMarker;   // The credentials_version that it had then.
    QJsonObject keysRenewed; // When each key was made, by its name in the input key_versions.

    bool isDeployed() const { return !deployment.id.isEmpty(); }
    // The contract's Vault path is MOUNT/PROVIDER/ACCOUNT/REQUESTER/USER.
    QString providerInReference() const { return credentialsRef.section('/', 1, 1); }
    QString entryOf(const QString& user) const { return credentialsRef.section('/', 0, -2) + '/' + user; }
    bool hasWayIn() const { return !access.host.isEmpty() || !credentialsRef.isEmpty(); }
    bool isSettingUp() const
    {
        return deployment.settingUpUntil.isValid() &&
               QDateTime::currentDateTimeUtc() < deployment.settingUpUntil;
    }
    // Invalid where it has no expiry date.
    QDateTime expiry() const { return QDateTime::fromString(preferences.expires, Qt::ISODate); }
    // Until then an expired cluster waits for its jobs.
    QDateTime endOfGrace() const { return expiry().addDays(1); }
    // Invalid where the password has no maximum age.
    QDateTime renewalDue() const
    {
        return preferences.maxAgeDays > 0 ? renewed.addDays(preferences.maxAgeDays) : QDateTime();
    }
    bool isRenewalDue() const
    {
        return !deployment.stopped && renewalDue().isValid() &&
               renewalDue() <= QDateTime::currentDateTimeUtc();
    }

    void fields(auto& field)
    {
        field("name", name);
        field("provider", provider);
        field("created", created);
        field("deployment", deployment);
        field("access", access);
        field("preferences", preferences);
        field("unfinished", pending);
        field("roll", roll);
        field("backup_lag", backupLag);
        field("vault", vault);
        field("credentials_ref", credentialsRef);
        field("admin_ref", adminRef);
        field("renewed", renewed);
        field("renewed_marker", renewedMarker);
        field("keys_renewed", keysRenewed);
    }
};

} // namespace hpcdeck::store

// Every layer above speaks of clusters.
namespace hpcdeck {
using store::Cluster;
}
