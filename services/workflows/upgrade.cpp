#include "services/workflows/upgrade.h"

#include "services/cluster/kind.h"
#include "services/deploy/converge.h"
#include "services/deploy/module_copy.h"
#include "services/deploy/running_jobs.h"

namespace hpcdeck::workflows {
namespace {

void requireUpgradable(const Cluster& cluster)
{
    if (!cluster::can(cluster, cluster::Ability::Upgrade)) {
        throw Error::input(cluster.name + " was not made from hpcdeck's own module.", {},
                           "Update its module in " + cluster.deployment.folder + ". Then `hpcdeck recover " +
                               cluster.name + "` shows the plan.");
    }
}

deploy::Review reviewOfUpgrade(const UpgradeRequest& request, const deploy::Operation& operation)
{
    deploy::Review review{
        "Upgrade " + request.name + '?',
        "New settings are applied over SSH. Slurm's daemons restart, and running jobs go on."};
    if (request.limitJobs || request.accounting) {
        review.warnings = deploy::warningsOfNewJobSettings(operation);
    } else if (operation.folder().module().input("job_limits") == nullptr) {
        review.note +=
            "\nJobs get no limits on memory and CPUs until you set the input job_limits to on, which "
            "drains the nodes first.";
    }
    return review;
}

} // namespace

QList<Change> upgrade(const UpgradeRequest& request, Services& services, Progress& progress)
{
    requireUpgradable(deploy::deployedCluster(request.name, services));
    QList<Change> changes;
    const auto work = [&](deploy::Operation& operation) {
        const store::PendingOperation what = deploy::changeOf(operation.cluster, "upgrade");
        const deploy::Review review = reviewOfUpgrade(request, operation);
        operation.repairState();
        deploy::ModuleCopy(operation.folder()).propose(catalog::module("hpc", operation.cluster.provider));
        QJsonObject values;
        if (request.limitJobs) {
            values["job_limits"] = "on";
        }
        if (request.accounting) {
            values["accounting"] = true;
        }
        if (!values.isEmpty()) {
            operation.propose(values);
        }
        operation.initialise();
        changes = request.planOnly ? deploy::previewConvergence(operation, what)
                                   : deploy::converge(operation, what, review);
    };
    if (request.planOnly) {
        deploy::Operation::look(request.name, services, progress, work);
    } else {
        QStringList added{request.limitJobs ? "job limits" : "", request.accounting ? "accounting" : ""};
        added.removeAll(QString());
        const QString detail = added.isEmpty() ? QString() : "with " + added.join(" and ");
        deploy::Operation::run({.cluster = request.name, .operation = "upgrade", .detail = detail}, services,
                               progress, work);
    }
    return changes;
}

} // namespace hpcdeck::workflows
