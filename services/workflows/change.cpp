#include "services/workflows/change.h"

#include "services/catalog/check.h"
#include "services/catalog/values.h"
#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/deploy/busy_nodes.h"
#include "services/deploy/converge.h"
#include "services/deploy/layout.h"
#include "services/deploy/node_resources.h"
#include "services/deploy/running_jobs.h"
#include "services/deploy/secret_inputs.h"
#include "services/slurm/host_list.h"

#include <QScopeGuard>

namespace hpcdeck::workflows {
namespace {

void proposeChange(const ChangeRequest& request, const catalog::Module& module, deploy::Operation& operation)
{
    const deploy::DeploymentFolder folder = operation.folder();
    operation.propose(request.values, request.unset);
    operation.overruleSecrets(request.notSecret);
    // Where the script or the entry sets an input, leaving it out would not bring the default back.
    QJsonObject defaults;
    for (const QString& name : request.unset) {
        const catalog::Input& input = module.requireInput(name);
        if (input.supplied) {
            defaults[name] = catalog::withSupplied(module, {}, request.name).value(name);
        } else if (!input.required && folder.values().contains(name)) {
            defaults[name] = input.defaultValue;
        }
    }
    operation.propose(defaults);
    deploy::layoutOf(operation.cluster.deployment).learnInputs(module, folder.inputs(), operation.cluster);
}

void requireValidChange(const ChangeRequest& request, const catalog::Module& module,
                        const deploy::Operation& operation)
{
    // What a script computes is judged by the plan.
    bool complete = false;
    const QJsonObject values = operation.folder().values(&complete);
    if (complete) {
        catalog::requireValidValues(module, values, operation.progress,
                                    deploy::readingSecretsFrom(operation.vault()));
    }
    local::checkInputs(request.values, operation.cluster);
}

// A head that no longer answers cannot move it, and may go with consent.
void requireHomeOffHead(const deploy::Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    if (!cluster::can(cluster, cluster::Ability::MoveHome)) {
        return;
    }
    try {
        operation.runOnHead("true");
    } catch (const Error&) {
        operation.progress.throwIfCancelled();
        return;
    }
    throw Error::input("The /home of " + cluster.name + " is on the head's disk, and would be lost with it.",
                       {}, "Run `hpcdeck upgrade " + cluster.name + " --move-home` first.");
}

store::JournalEntry journalEntryOf(const ChangeRequest& request)
{
    QStringList detail;
    for (const QString& name : request.unset) {
        detail << name + " unset";
    }
    for (const QString& name : request.values.keys()) {
        detail << name + '=' + plainJson(request.values[name]);
    }
    return {
        .cluster = request.name, .operation = "change", .detail = detail.join(' '), .inputs = request.values};
}

} // namespace

QList<Change> change(ChangeRequest request, Services& services, Progress& progress)
{
    deploy::requireWayWithBusyNodes(request.busyNodes);
    const Cluster cluster = deploy::deployedCluster(request.name, services);
    catalog::Module module = deploy::DeploymentFolder(cluster.deployment).module();
    module.notSecret << request.notSecret;
    for (const QString& name : request.values.keys() + request.unset) {
        module.requireInput(name);
    }
    // From here on the values hold references, and no secret.
    const bool hasSecrets = deploy::holdsSecrets(module, request.values);
    deploy::NewSecrets secrets(services.vault(cluster), cluster.deployment.id, progress);
    request.values = secrets.takeFrom(module, request.values);

    QList<Change> changes;
    const auto work = [&](deploy::Operation& operation) {
        const auto keepWhatIsUsed = qScopeGuard([&] {
            if (operation.hasCommitted()) {
                secrets.keep();
            }
        });
        const store::PendingOperation what = deploy::changeOf(operation.cluster);
        operation.cluster.deployment.hasSecretInputs |= hasSecrets;
        proposeChange(request, module, operation);
        requireValidChange(request, module, operation);
        deploy::Review review{.title = "Change " + request.name + '?',
                              .busyNodes = request.busyNodes,
                              .planOnly = request.planOnly};
        const bool setsLimits =
            request.values.contains("job_limits") && request.values["job_limits"] != "auto";
        if (!request.planOnly && (setsLimits || request.values.contains("accounting"))) {
            review.warnings = deploy::warningsOfNewJobSettings(operation);
        }
        changes = deploy::converge(operation, what, review);
    };
    if (request.planOnly) {
        deploy::Operation::look(request.name, services, progress, work);
    } else {
        deploy::Operation::run(journalEntryOf(request), services, progress, work);
    }
    return changes;
}

void replaceNode(const QString& name, const QString& node, const QString& busyNodes, Services& services,
                 Progress& progress)
{
    deploy::requireWayWithBusyNodes(busyNodes);
    const auto work = [&](deploy::Operation& operation) {
        const store::Deployment& deployment = operation.cluster.deployment;
        store::PendingOperation what = deploy::changeOf(operation.cluster);
        operation.repairState();
        operation.ensureInitialised();
        const auto nodes = deploy::NodeResources::in(operation.tofu()->inspectState(progress), deployment);
        const QStringList addresses = nodes.addressesOf(node, deployment);
        if (addresses.isEmpty()) {
            const QString known = slurm::foldHostList(deployment.spec.allNodes());
            throw Error::input(name + " has no node \"" + node + "\".", {}, "Its nodes are " + known + '.');
        }
        if (addresses == nodes.head) {
            requireHomeOffHead(operation);
            // The module takes the queue to be on the volume, and would keep nodes that a new head does not
            // know.
            for (const QString& other :
                 deployment.isMovingHome ? deployment.spec.computeNodes() : QStringList()) {
                what.replace << nodes.addressesOf(other, deployment);
            }
        }
        what.replace << addresses;
        deploy::converge(operation, what, {.title = "Replace " + node + '?', .busyNodes = busyNodes});
    };
    deploy::Operation::run({.cluster = name, .operation = "node replace", .detail = node}, services, progress,
                           work);
}

} // namespace hpcdeck::workflows
