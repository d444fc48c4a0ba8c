#include "services/cluster/kind.h"

#include "services/catalog/traits.h"
#include "services/cloud/provider.h"
#include "services/cluster/manifest.h"
#include "services/core/lock.h"
#include "services/tofu/address.h"

namespace hpcdeck::cluster {
namespace {

// What the record shows for a cluster of any kind.
bool recordAllows(const Cluster& cluster, Ability ability)
{
    const store::Deployment& deployment = cluster.deployment;
    switch (ability) {
    case Ability::Watch:
    case Ability::LogIn:
    case Ability::Change: return true;
    case Ability::LogInAsAdmin: return !cluster.adminRef.isEmpty();
    case Ability::Renew:
    case Ability::ProveRenewal: return !deployment.marker.isEmpty();
    case Ability::HandOver: return !cluster.credentialsRef.isEmpty() && !cluster.access.host.isEmpty();
    case Ability::ReplaceNodes: return !deployment.spec.computeNodes().isEmpty();
    case Ability::ManageAccess: return Manifest(deployment).hasAccessStep();
    case Ability::KeepPartitions: return Manifest(deployment).keepsPartitions();
    case Ability::KeepHome: return deployment.isHomeOnVolume();
    case Ability::MoveHome:
    case Ability::Upgrade:
    case Ability::Stop:
    case Ability::Start:
    case Ability::ListComponents:
    case Ability::SwitchPool:
    case Ability::ShowSetUp:
    case Ability::RenewSecrets:
    case Ability::ListResources: return false;
    case Ability::PauseRoll: return cluster.roll && Lock::isHeld(store::rollLockOf(cluster.name));
    case Ability::ResumeRoll: return cluster.roll && !Lock::isHeld(store::rollLockOf(cluster.name));
    case Ability::Detach: return deployment.adopted;
    }
    return false;
}

class Attached : public Kind {
public:
    bool can(const Cluster& cluster, Ability ability) const override
    {
        switch (ability) {
        case Ability::Change: return false;
        case Ability::Detach: return true;
        default: return recordAllows(cluster, ability);
        }
    }

    QString provider(const Cluster& cluster) const override { return cluster.providerInReference(); }
};

class MadeToContract : public Kind {
public:
    bool can(const Cluster& cluster, Ability ability) const override
    {
        const store::Deployment& deployment = cluster.deployment;
        const bool hasPower = !deployment.nodesFolder.isEmpty() || cloudWithAdapterOf(cluster) != nullptr;
        switch (ability) {
        case Ability::Upgrade: return deployment.moduleFolder == "catalog/hpc/" + cluster.provider;
        case Ability::MoveHome: return can(cluster, Ability::Upgrade) && !deployment.isHomeOnVolume();
        case Ability::Stop: return hasPower && !deployment.stopped;
        case Ability::Start: return deployment.stopped;
        default: return recordAllows(cluster, ability);
        }
    }

    QString provider(const Cluster& cluster) const override { return cluster.provider; }

    QStringList clouds(const Cluster& cluster) const override
    {
        return isBilled(cluster) ? QStringList(cluster.provider) : QStringList();
    }

    bool isBilled(const Cluster& cluster) const override { return !isLocal(cluster); }
    bool answersForNodes() const override { return true; }

    QString lossOnDestroy() const override
    {
        return "Everything in /home, all jobs, and the credentials in Vault are lost for good.";
    }
};

// Such a module sets its nodes up in its own time, and is reached with the operator's own login, if at all.
class MadeByOtherModule : public Kind {
public:
    bool can(const Cluster& cluster, Ability ability) const override
    {
        const store::Deployment& deployment = cluster.deployment;
        const QJsonObject traits = traitsOf(cluster);
        const bool isInKubernetes = traits.contains("kubernetes");
        switch (ability) {
        case Ability::Watch:
        case Ability::LogIn:
            return cluster.hasWayIn() || (cluster.pending.work == Work::Create && !isInKubernetes);
        case Ability::HandOver: return !deployment.logins.isEmpty();
        case Ability::Stop: return isInKubernetes && !deployment.stopped;
        case Ability::Start: return deployment.stopped;
        case Ability::ListComponents: return isInKubernetes;
        case Ability::SwitchPool: return !poolOf(cluster).isEmpty();
        case Ability::ShowSetUp: return traits.contains("set_up") && cluster.hasWayIn();
        case Ability::RenewSecrets: return traits.contains("renewals");
        case Ability::ProveRenewal: return false;
        case Ability::ListResources: return true;
        default: return recordAllows(cluster, ability);
        }
    }

    QStringList origin(const Cluster& cluster) const override
    {
        return {cluster.deployment.module, cluster.provider};
    }

    // What a provider knows of nodes holds for its own hpc module alone.
    QString provider(const Cluster& /*cluster*/) const override { return {}; }

    QStringList clouds(const Cluster& cluster) const override { return cluster.deployment.clouds; }

    bool isBilled(const Cluster& cluster) const override
    {
        const QStringList& resources = cluster.deployment.resources;
        return std::any_of(resources.begin(), resources.end(), tofu::isInCloud);
    }

    QString lossOnDestroy() const override
    {
        return "Its data, and the secrets that hpcdeck keeps for it in Vault, are lost for good.";
    }
};

} // namespace

const Kind& kindOf(const Cluster& cluster)
{
    static const Attached attached;
    static const MadeToContract madeToContract;
    static const MadeByOtherModule madeByOtherModule;
    if (cluster.deployment.id.isEmpty()) {
        return attached;
    }
    if (cluster.deployment.generatedRoot) {
        return madeByOtherModule;
    }
    return madeToContract;
}

bool isLocal(const Cluster& cluster)
{
    return local::isLocal(kindOf(cluster).provider(cluster));
}

const cloud::Cloud* cloudWithAdapterOf(const Cluster& cluster)
{
    const cloud::Cloud* cloud = cloud::providerCalled(kindOf(cluster).provider(cluster)).cloud();
    return cloud != nullptr && cloud->hasModule() ? cloud : nullptr;
}

bool can(const Cluster& cluster, Ability ability)
{
    return kindOf(cluster).can(cluster, ability);
}

QJsonObject traitsOf(const Cluster& cluster)
{
    const store::Deployment& deployment = cluster.deployment;
    const bool mayBeOlder = deployment.generatedRoot && deployment.traits.isEmpty();
    return mayBeOlder ? catalog::traitsOfOlderCopy(deployment.module) : deployment.traits;
}

QJsonObject poolOf(const Cluster& cluster)
{
    return cluster.deployment.outputs[traitsOf(cluster).value("pool")["output"].toString()].toObject();
}

QStringList originOf(const Cluster& cluster)
{
    return kindOf(cluster).origin(cluster);
}

} // namespace hpcdeck::cluster
