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
    review.planOnly = request.planOnly;
    if (request.movesHome && !operation.cluster.deployment.spec.hasVolume()) {
        review.note = "All nodes are drained. Once no job runs, /home, the queue and the accounting database "
                      "are copied "
                      "to a volume, and the cluster switches to it if the copy is the same.";
        review.warnings << "Users' logins on the head are ended, and /home is read-only during the copy."
                        << deploy::warningOfRunningJobs(operation.cluster, {}, "will be waited for",
                                                        operation);
    } else if (request.limitJobs || request.accounting) {
        review.warnings = deploy::warningsOfNewJobSettings(operation);
    } else if (operation.folder().module().input("job_limits") == nullptr) {
        review.note +=
            "\nJobs get no limits on memory and CPUs until you set the input job_limits to on, which "
            "drains the nodes first.";
    }
    if (!request.movesHome && !operation.cluster.deployment.spec.hasVolume()) {
        review.note += "\n/home stays on the head's disk until you add --move-home.";
    }
    return review;
}

// A volume of the default size, or of twice what the head's disk holds where that is more.
QJsonObject inputsForMove(const deploy::Operation& operation)
{
    QJsonObject values{{"move_home", true}};
    if (cluster::isLocal(operation.cluster)) {
        return values;
    }
    const int usedGb = operation.runOnHead("df -BG --output=used /home | tr -dc 0-9").out.toInt();
    const QJsonValue given = operation.folder().values().value("home_size_gb");
    if (2 * usedGb >
        given.toInt(operation.folder().module().requireInput("home_size_gb").defaultValue.toInt())) {
        values["home_size_gb"] = 2 * usedGb;
    }
    return values;
}

} // namespace

QList<Change> upgrade(const UpgradeRequest& request, Services& services, Progress& progress)
{
    requireUpgradable(deploy::deployedCluster(request.name, services));
    QList<Change> changes;
    const auto work = [&](deploy::Operation& operation) {
        const store::PendingOperation what = deploy::changeOf(operation.cluster, Work::Upgrade);
        const deploy::Review review = reviewOfUpgrade(request, operation);
        operation.repairState();
        deploy::ModuleCopy(operation.folder()).propose(catalog::module("hpc", operation.cluster.provider));
        const bool movesHome = request.movesHome && !operation.cluster.deployment.spec.hasVolume();
        QJsonObject values = movesHome ? inputsForMove(operation) : QJsonObject();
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
        changes = deploy::converge(operation, what, review);
    };
    if (request.planOnly) {
        deploy::Operation::look(request.name, services, progress, work);
    } else {
        QStringList added{request.limitJobs ? "job limits" : "", request.accounting ? "accounting" : "",
                          request.movesHome ? "a volume" : ""};
        added.removeAll(QString());
        const QString detail = added.isEmpty() ? QString() : "with " + added.join(" and ");
        deploy::Operation::run({.cluster = request.name, .operation = "upgrade", .detail = detail}, services,
                               progress, work);
    }
    return changes;
}

} // namespace hpcdeck::workflows
