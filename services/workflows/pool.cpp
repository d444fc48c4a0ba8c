#include "services/workflows/pool.h"

#include "services/cluster/kind.h"
#include "services/deploy/deployment_folder.h"
#include "services/slurm/host_list.h"
#include "services/workflows/change.h"

namespace hpcdeck::workflows {

bool switchesPool(const ActionRequest& request, const Cluster& cluster)
{
    return request.set == &slurm::nodeActions() && request.verb.startsWith("power-") &&
           cluster::can(cluster, cluster::Ability::SwitchPool);
}

QList<Change> switchPool(const ActionRequest& request, const Cluster& cluster, bool planOnly,
                         Services& services, Progress& progress)
{
    requireActions(cluster);
    const QJsonObject members = cluster::poolOf(cluster);
    const QString input = cluster::traitsOf(cluster).value("pool")["input"].toString();
    QStringList pool =
        deploy::DeploymentFolder(cluster.deployment).inputs().value(input).toVariant().toStringList();
    for (const QString& node : request.targets) {
        if (!members.contains(node)) {
            throw Error::input(node.left(60) + " is not in the pool of " + cluster.name +
                                   ", so it is always on.",
                               {}, "The pool has " + slurm::briefHostList(members.keys()) + '.');
        }
        pool.removeAll(node);
        if (request.verb == "power-up") {
            pool << node;
        }
    }
    pool.sort();
    return change({cluster.name, {{input, QJsonArray::fromStringList(pool)}}, planOnly}, services, progress);
}

} // namespace hpcdeck::workflows
