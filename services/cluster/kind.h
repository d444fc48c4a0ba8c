#pragma once

#include "services/catalog/module.h"
#include "services/cloud/clouds.h"
#include "services/local/local_nodes.h"
#include "services/local/machine.h"

namespace hpcdeck::cluster {

// What screens and commands ask of a cluster, in place of what kind it is.
enum class Ability {
    Watch,          // It has Slurm, or will once it is created.
    LogIn,          // A shell can be opened on its head.
    LogInAsAdmin,   // Vault holds a key to every node.
    Renew,          // Its credentials can be renewed.
    ProveRenewal,   // A renewal is proved by logging in, and can revoke the consumer's other ways in.
    ManageAccess,   // Its keys can be renewed, and it can have more users.
    HandOver,       // It has a consumer's entry in Vault.
    Change,         // It has a deployment to change, recover and destroy.
    Upgrade,        // It was made from hpcdeck's own module, of which its folder has a copy.
    KeepHome,       // Its /home is on a volume, which outlives the head and can outlive the cluster.
    MoveHome,       // An upgrade can move /home to a volume.
    KeepPartitions, // A change of a partition is written to slurm.conf too.
    Stop,           // Its nodes can be stopped, and keep their disks.
    Start,          // It was stopped on purpose.
    ReplaceNodes,   // Its deployment names its nodes.
    ListResources,  // Its resources say more of it than its nodes do.
    ListComponents, // It runs in Kubernetes.
    SwitchPool,     // Some of its nodes exist only while an input names them, and hpcdeck keeps that input.
    ShowSetUp,      // Its nodes set themselves up after the apply, and keep a log of that.
    RenewSecrets,   // Its entry says how to renew some of its secrets.
    PauseRoll,      // A rolling maintenance is under way.
    ResumeRoll,     // One is paused, or was cut short.
    Detach,         // It can be forgotten and left running.
};

// How a cluster came to be, and what follows from that. It is attached, made to the hpc contract, or made by
// another module.
class Kind {
public:
    virtual ~Kind() = default;

    virtual bool can(const Cluster& cluster, Ability ability) const = 0;
    virtual QStringList origin(const Cluster& cluster) const { return {cluster.provider}; }
    // That of the hpc module whose nodes it has; empty for another module.
    virtual QString provider(const Cluster& cluster) const = 0;
    // The providers whose accounts its deployment takes.
    virtual QStringList clouds(const Cluster& /*cluster*/) const { return {}; }
    // Whether its deployment has anything that outlives this machine.
    virtual bool isBilled(const Cluster& /*cluster*/) const { return false; }
    // Whether hpcdeck waits for its nodes, and tells what a plan does to them.
    virtual bool answersForNodes() const { return false; }
    // The warning before it is destroyed.
    virtual QString lossOnDestroy() const { return {}; }
};

const Kind& kindOf(const Cluster& cluster);

// Its nodes share this machine's processors and memory, cost nothing, and end with the machine.
bool isLocal(const Cluster& cluster);
// The cloud of its hpc module, where hpcdeck speaks that cloud's API; else null.
const cloud::Cloud* cloudWithAdapterOf(const Cluster& cluster);
bool can(const Cluster& cluster, Ability ability);

// What its catalog entry declares about it. Empty for one that is made to the hpc contract, or attached.
QJsonObject traitsOf(const Cluster& cluster);
// For each node of its pool, whether it is on.
QJsonObject poolOf(const Cluster& cluster);

// What it is made from, for a heading: its provider, "attached", or a module and its cloud.
QStringList originOf(const Cluster& cluster);

} // namespace hpcdeck::cluster
