#include "services/deploy/entry_facts.h"

#include "services/catalog/traits.h"
#include "services/cloud/accounts.h"
#include "services/cluster/kind.h"
#include "services/deploy/deployment_folder.h"

namespace hpcdeck::deploy {

QJsonObject placeholdersOf(const Cluster& cluster)
{
    return catalog::leavesOf(DeploymentFolder(cluster.deployment).inputs());
}

QJsonValue traitOf(const Cluster& cluster, const QString& key)
{
    return catalog::filledIn(cluster::traitsOf(cluster).value(key), placeholdersOf(cluster));
}

std::unique_ptr<cloud::Project> projectIn(const QString& cloud, const Cluster& cluster, Services& services,
                                          Progress& progress)
{
    // An adopted folder may go on with the operator's environment.
    if (cluster.deployment.account.isEmpty()) {
        return nullptr;
    }
    const QJsonObject place = catalog::placeIn(placeholdersOf(cluster), cluster::traitsOf(cluster));
    return cloud::openPlace(services.vault(cluster), cloud, cluster.deployment.account, place, progress);
}

std::unique_ptr<cloud::Project> markedProjectOf(const Cluster& cluster, Services& services,
                                                Progress& progress)
{
    const QString cloud = cluster::traitsOf(cluster).value("marked").toString();
    const bool canBeAsked = !cloud.isEmpty() && DeploymentFolder(cluster.deployment).exists();
    return canBeAsked ? projectIn(cloud, cluster, services, progress) : nullptr;
}

kubernetes::Kubectl kubectlFor(const Cluster& cluster, Services& services, const Progress& progress)
{
    if (!cluster::can(cluster, cluster::Ability::ListComponents)) {
        throw Error::input(cluster.name + " does not run in Kubernetes.", {},
                           "`hpcdeck nodes " + cluster.name + "` lists the nodes of a Slurm cluster.");
    }
    DeploymentFolder(cluster.deployment).requireExists();
    vault::Vault& vault = services.vault(cluster);
    const cloud::Account account = cloud::findAccount(vault, "kubernetes", cluster.deployment.account);
    return {vault.read(account.reference).value_or(vault::SecretValues()),
            traitOf(cluster, "kubernetes")["namespace"].toString("default"), progress};
}

QString releaseOf(const Cluster& cluster)
{
    return traitOf(cluster, "kubernetes")["release"].toString();
}

} // namespace hpcdeck::deploy
