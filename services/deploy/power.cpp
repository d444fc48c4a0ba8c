#include "services/deploy/power.h"

#include "services/cloud/accounts.h"
#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/cloud_order.h"
#include "services/deploy/node_resources.h"
#include "services/deploy/provision.h"
#include "services/deploy/readiness.h"
#include "services/deploy/running_jobs.h"
#include "services/deploy/workloads.h"

namespace hpcdeck::deploy {
namespace {

// Slurm saves its queue when it is asked to end. It then starts no job on a node that is going away, and
// requeues those that ran once the nodes are back.
//
// Slurm 24.11 keeps the reason of a node that was resumed, and keeps it again when it sets the node down for
// rebooting. Such a node would pass for one that was set down by hand, so it gets a reason that rejoin.sh
// knows. The first line keeps hpc-power from counting the time until the start.
constexpr auto stopControllerScript = R"sh(
[ ! -d /var/lib/hpc-system/power ] || sudo -n touch /var/lib/hpc-system/power/stopped
sinfo -ahN -o '%N %T %E' | awk '$2 ~ /^(idle|mixed|allocated|completing)/ && $3 != "none" { print $1 }' |
  sort -u | xargs -I NAME sudo -n scontrol update NodeName=NAME Reason=Resumed
sudo -n service slurmctld stop && timeout 60 sh -c 'while pgrep -x slurmctld; do sleep 0.1; done'
)sh";

// After a boot it runs already. It does not where the stop got no further.
constexpr auto startControllerScript = "pgrep -x slurmctld || sudo -n service slurmctld start";

constexpr auto awaitDatabaseScript =
    "timeout 300 sh -c 'until sacctmgr show cluster >/dev/null 2>&1; do sleep 1; done'";

constexpr auto wakeScript = R"sh(
[ -e /usr/sbin/hpc-power ] || exit 0
sudo -n hpc-power keep always-on 7200 %1 && cd /var/lib/hpc-system/power/asleep &&
  timeout 1200 sh -c 'for node; do while [ -e "$node" ]; do sleep 1; done; done' sh %1
)sh";

struct Instances {
    std::unique_ptr<cloud::Project> api;
    QStringList head;
    QStringList alwaysOn;
    QStringList elastic;
};

// Null where its nodes are in no cloud.
std::unique_ptr<cloud::Project> apiOf(const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    if (cluster::cloudWithAdapterOf(cluster) == nullptr) {
        return nullptr;
    }
    if (cluster.deployment.account.isEmpty()) {
        throw Error::input(cluster.name + " has no cloud account in hpcdeck.",
                           "Its instances are stopped and started through the cloud's API.",
                           "Detach it, and adopt it again with `hpcdeck adopt --account`.");
    }
    return openProject(cluster, operation.services, operation.progress);
}

Instances instancesOf(Operation& operation)
{
    Instances instances{apiOf(operation)};
    if (!instances.api) {
        return instances;
    }
    operation.repairState();
    operation.ensureInitialised();
    const store::Deployment& deployment = operation.cluster.deployment;
    const QJsonObject state = operation.tofu()->inspectState(operation.progress);
    const NodeResources nodes = NodeResources::in(state, deployment);
    for (const QJsonValue& resource : resourcesInState(state)) {
        const QString address = resource["address"].toString();
        const QString id = resource["values"]["id"].toString();
        if (instances.api->cloud().type(resource["type"].toString()).role != "instance") {
            continue;
        }
        if (nodes.head.contains(address)) {
            instances.head << id;
        } else if (nodes.computeNodes.contains(address)) {
            (deployment.spec.isElastic(nodes.computeNodes[address]) ? instances.elastic : instances.alwaysOn)
                << id;
        }
    }
    return instances;
}

void tellController(const Operation& operation, const QByteArray& script)
{
    const Output output = operation.runOnHead(script, std::chrono::minutes(3));
    if (!output.ok()) {
        throw Error("Slurm's controller did not carry out the command.", output.complaint(),
                    "Read its log on the head.");
    }
}

// A cluster that is too broken for this must still stop costing money.
void stopController(const Operation& operation)
{
    operation.progress.step("Saving the queue");
    try {
        tellController(operation, stopControllerScript);
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        operation.progress.warn("Slurm was not asked to save its queue. " + error.cause());
    }
}

void startController(const Operation& operation)
{
    operation.progress.step("Waiting for the head");
    const Timeout timeout = timeoutFor(operation);
    const QDeadlineTimer deadline(timeout.limit);
    while (true) {
        try {
            tellController(operation, startControllerScript);
            return;
        } catch (const Error& error) {
            if (deadline.hasExpired() || error.kind() == Error::Kind::Cancelled) {
                throw;
            }
        }
        operation.progress.pause(timeout.interval);
    }
}

// Until then Slurm takes the elastic nodes that the stop has switched off for on.
void awaitPowerSaving(const Operation& operation)
{
    if (!operation.cluster.deployment.spec.isElastic()) {
        return;
    }
    const Output output = operation.runOnHead("sudo -n hpc-power settle", std::chrono::minutes(6));
    if (!output.ok()) {
        operation.progress.warn("The elastic nodes may not start. " + output.complaint());
    }
}

// MariaDB may take longer to start than all the rest. Jobs run without it.
void awaitDatabase(const Operation& operation)
{
    if (!operation.folder().values()["accounting"].toBool()) {
        return;
    }
    operation.progress.step("Waiting for the accounting database");
    if (!operation.runOnHead(awaitDatabaseScript, std::chrono::minutes(6)).ok()) {
        operation.progress.warn("The accounting database is still down after five minutes. "
                                "Read the logs of mariadb and slurmdbd on the head.");
    }
}

// One that cannot be stopped keeps no other running.
void stopInstances(const Instances& instances, const Operation& operation)
{
    using enum cloud::Instance::Power;
    // They need the head's /home to shut down.
    const QStringList computeNodes = instances.alwaysOn + instances.elastic;
    operation.progress.step("Stopping " + counted(computeNodes.size(), "compute node"));
    QStringList stuck = instances.api->bringInstancesTo(Off, computeNodes).stuck;
    operation.progress.step("Stopping the head");
    stuck << instances.api->bringInstancesTo(Off, instances.head).stuck;
    if (!stuck.isEmpty()) {
        throw Error(counted(stuck.size(), "instance") + " could not be stopped, and may still be billed.",
                    stuck.join(' ') + " All others are stopped.",
                    "Repair or delete it in the cloud's console, and run `hpcdeck stop " +
                        operation.cluster.name + "` again.");
    }
}

// False where one of them has been deleted. The head starts an elastic node when a job needs it.
bool startInstances(const Instances& instances, const Operation& operation)
{
    operation.progress.step("Starting the instances");
    const cloud::Switched switched =
        instances.api->bringInstancesTo(cloud::Instance::Power::On, instances.head + instances.alwaysOn);
    if (!switched.stuck.isEmpty()) {
        const QString name = operation.cluster.name;
        throw Error(counted(switched.stuck.size(), "instance") + " did not start.",
                    switched.stuck.join(' ') + " All others run, and are billed.",
                    "Run `hpcdeck start " + name + "` again later, or `hpcdeck stop " + name + "`.");
    }
    return switched.deleted.isEmpty() && !instances.head.isEmpty();
}

} // namespace

void wakeWhileHeadCan(const Cluster& before, const Operation& operation)
{
    const cloud::Cloud* cloud = cluster::cloudWithAdapterOf(before);
    const store::ClusterSpec& spec = operation.cluster.deployment.spec;
    QStringList nodes = before.deployment.spec.elasticNodes();
    nodes.removeIf([&](const QString& node) { return !spec.hasComputeNode(node); });
    if (cloud == nullptr || !cloud->revokesCredentialFirst || spec.isElastic() || nodes.isEmpty() ||
        before.access.host.isEmpty()) {
        return;
    }
    operation.progress.step("Waking " + counted(nodes.size(), "node"));
    const Output output =
        operation.runOnHead(QString(wakeScript).arg(shellCommand(nodes)).toUtf8(), std::chrono::minutes(30));
    if (!output.ok()) {
        throw Error("Not all nodes have started, so they stay elastic.", output.complaint(),
                    "`hpcdeck health " + before.name + "` tells why. Then try again.");
    }
}

void reviewStop(Operation& operation, const QString& busyNodes)
{
    const Cluster& cluster = operation.cluster;
    if (cluster::can(cluster, cluster::Ability::ListComponents)) {
        operation.progress.require(
            {.title = "Stop " + cluster.name + '?',
             .detail = "All its pods stop, and its data is kept. Its storage and addresses stay "
                       "billed, and so do the machines of Kubernetes, unless they scale down.",
             .warnings = warningOfKubernetesJobs(busyNodes, operation)});
        return;
    }
    QStringList detail{"The head and " +
                       counted(cluster.deployment.spec.computeNodes().size(), "compute node") +
                       " stop, and nobody can log in. /home and the queue are kept."};
    const std::unique_ptr<cloud::Project> api = apiOf(operation);
    if (api) {
        detail << api->cloud().billedWhileStopped;
    }
    if (const store::ListPrice& price = cluster.deployment.price; !price.currency.isEmpty()) {
        const bool billsSnapshots = api && !api->cloud().priceOfDiskWhileOff.isEmpty();
        detail << (billsSnapshots ? "Without snapshots, that is about " : "That is about ") +
                      priceText({price.stopped, price.currency}) + '.';
    }
    const QStringList warnings = warningOfRunningJobs(cluster, {}, fateOfJobs(busyNodes), operation);
    operation.progress.require(
        {.title = "Stop " + cluster.name + '?', .detail = detail.join('\n'), .warnings = warnings});
    // That of the elastic nodes was given when they became so.
    QStringList alwaysOn = cluster.deployment.spec.allNodes();
    alwaysOn.removeIf([&](const QString& node) { return cluster.deployment.spec.isElastic(node); });
    requireConsentToWipe(alwaysOn, operation);
}

void stopNodes(Operation& operation, const QString& busyNodes, const std::function<void()>& whileItRuns)
{
    Cluster& cluster = operation.cluster;
    if (cluster::can(cluster, cluster::Ability::ListComponents)) {
        endKubernetesJobs(busyNodes, operation);
        cluster.deployment.stopped = true;
        operation.begin({Work::Stop});
        stopWorkloads(operation);
        operation.finish();
        return;
    }
    const Instances instances = instancesOf(operation);
    if (instances.api && instances.head.isEmpty()) {
        throw Error("The state of " + cluster.name + " has no head, so nothing was stopped.", {},
                    "`hpcdeck drift " + cluster.name + "` tells what differs.");
    }
    if (!cluster.deployment.stopped) {
        emptyNodes(cluster.deployment.spec.computeNodes(), reasonOfStop, busyNodes, cluster, operation);
        whileItRuns();
    }
    operation.begin({Work::Stop});
    if (!cluster.deployment.stopped) {
        stopController(operation);
    }
    cluster.deployment.stopped = true;
    operation.save();
    if (instances.api) {
        stopInstances(instances, operation);
    }
    local::LocalNodes(cluster).stop(operation.progress);
    operation.finish();
}

bool startWhatWasStopped(Operation& operation)
{
    Cluster& cluster = operation.cluster;
    const bool isInKubernetes = cluster::can(cluster, cluster::Ability::ListComponents);
    const Instances instances = isInKubernetes ? Instances() : instancesOf(operation);
    cluster.deployment.stopped = false;
    operation.begin({Work::Start});
    if (isInKubernetes) {
        startWorkloads(operation);
        return true;
    }
    if (instances.api && !startInstances(instances, operation)) {
        return false;
    }
    local::LocalNodes(cluster).start(operation.progress);
    if (!local::LocalNodes(cluster).lostParts().isEmpty()) {
        return false;
    }
    startController(operation);
    awaitPowerSaving(operation);
    awaitDatabase(operation);
    return true;
}

void startNodes(Operation& operation)
{
    const QString name = operation.cluster.name;
    if (!startWhatWasStopped(operation)) {
        throw Error("A part of " + name + " was deleted while it was stopped.", "The rest is started.",
                    "`hpcdeck recover " + name + "` shows what is missing, and makes it again.");
    }
    finishOnceReady(operation, operation.cluster.deployment.spec.allNodes());
}

} // namespace hpcdeck::deploy
