#include "services/workflows/power.h"

#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/power.h"
#include "services/report/facts.h"

namespace hpcdeck::workflows {
namespace {

// Either of the two takes over from the other, but from no other unfinished work.
void requirePowerSwitch(const Cluster& cluster)
{
    if (!cluster::can(cluster, cluster::Ability::Stop) && !cluster::can(cluster, cluster::Ability::Start)) {
        throw Error::input("hpcdeck cannot stop or start " + cluster.name + '.',
                           "It does so for clusters of the hpc module, and for those that run in Kubernetes.",
                           "Use the cloud's own console.");
    }
    if (cluster.pending && !cluster.pending.isAnyOf({Work::Stop, Work::Start})) {
        throw cluster::mustRecoverFirst(cluster);
    }
}

} // namespace

void stop(const QString& name, const QString& busyNodes, Services& services, Progress& progress)
{
    deploy::requireWayWithBusyNodes(busyNodes);
    const auto work = [&](deploy::Operation& operation) {
        requirePowerSwitch(operation.cluster);
        if (!operation.cluster.deployment.stopped) {
            deploy::reviewStop(operation, busyNodes);
        }
        deploy::stopNodes(operation, busyNodes,
                          [&] { report::keepForReports(operation.cluster, services, progress); });
    };
    deploy::Operation::run({.cluster = name, .operation = "stop"}, services, progress, work);
}

void start(const QString& name, Services& services, Progress& progress)
{
    deploy::Operation::run({.cluster = name, .operation = "start"}, services, progress,
                           [](deploy::Operation& operation) {
                               requirePowerSwitch(operation.cluster);
                               deploy::startNodes(operation);
                           });
}

} // namespace hpcdeck::workflows
