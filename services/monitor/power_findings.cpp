#include "services/monitor/power_findings.h"

#include "services/core/text.h"
#include "services/deploy/cloud_order.h"
#include "services/slurm/health.h"
#include "services/slurm/queries/head.h"

namespace hpcdeck::monitor {
namespace {

using slurm::queries::PowerSaving;

constexpr qint64 longestSilence = 300;
constexpr double shareOfWarning = 0.8;

QList<Finding> findingsOnBudget(const PowerSaving& power, const Cluster& cluster)
{
    if (!power.budget || power.spent < *power.budget * shareOfWarning) {
        return {};
    }
    const QString evidence = deploy::moneyText(power.spent, power.currency) + " of " +
                             deploy::moneyText(*power.budget, power.currency) +
                             " is spent in this month of UTC.";
    const QString raise = "`hpcdeck change " + cluster.name + " --var monthly_budget=AMOUNT` raises it.";
    if (power.spent >= *power.budget) {
        return {{Severity::Critical, "budget", "The month's budget is spent",
                 "Running jobs finish, and no other gets an elastic node until next month. " + raise,
                 evidence, "budget-spent"}};
    }
    return {{Severity::Warning, "budget", "80% of the month's budget is spent",
             "At 100%, no further job gets an elastic node. " + raise, evidence, "budget-nearly-spent"}};
}

QList<Finding> findingsOnMachines(const PowerSaving& power, const Cluster& cluster)
{
    QMap<QString, QStringList> byTrouble;
    for (auto it = power.troubles.cbegin(); it != power.troubles.cend(); ++it) {
        byTrouble[it.value()] << it.key();
    }
    QList<Finding> findings;
    for (auto it = byTrouble.cbegin(); it != byTrouble.cend(); ++it) {
        findings << slurm::aboutNodes({.severity = Severity::Critical,
                                       .message = it.key(),
                                       .advice = "One that exists may be billed. `hpcdeck node replace " +
                                                 cluster.name + " NODE` makes it again.",
                                       .kind = "machine"},
                                      it.value());
    }
    return findings;
}

} // namespace

QList<Finding> findingsOnPowerSaving(const slurm::Snapshot& snapshot, const Cluster& cluster)
{
    const std::optional<PowerSaving> power = slurm::queries::powerSavingIn(snapshot);
    if (!power) {
        return {};
    }
    const QString log = "/var/log/hpc-power.log on the head";
    if (power->silentFor > longestSilence) {
        return {{Severity::Critical, "hpc-power", "Elastic nodes are not switched on or off",
                 "Those that are on stay billed. Read " + log +
                     ", and run `sudo service hpc-power restart` there.",
                 "The service hpc-power is not working.", "power-saving"}};
    }
    QList<Finding> findings = findingsOnBudget(*power, cluster) + findingsOnMachines(*power, cluster);
    if (power->cloudSilentFor > longestSilence) {
        findings << Finding{Severity::Critical,
                            "hpc-power",
                            "The head cannot switch its elastic nodes",
                            "Those that are on stay billed. If its credential is refused, `hpcdeck rotate " +
                                cluster.name + " --what admin-key` makes a new one.",
                            power->cloudFault,
                            "power-saving"};
    } else if (!power->cloudFault.isEmpty()) {
        findings << Finding{Severity::Info,
                            "hpc-power",
                            "The cloud has failed the head's last call",
                            "The head tries again. " + log + " has more.",
                            power->cloudFault,
                            "cloud-fault"};
    }
    return findings;
}

QList<Finding> compareWithInstances(const QList<cloud::Instance>& instances, const slurm::Snapshot* snapshot,
                                    const Cluster& cluster)
{
    using enum cloud::Instance::Power;
    const store::ClusterSpec& spec = cluster.deployment.spec;
    // The instance of PREFIX-gpu-2 is called PREFIX-ID-gpu-2.
    const QString id = cluster.deployment.resourceId + '-';
    QStringList missing = spec.allNodes();
    QStringList unlisted;
    QStringList billed;
    for (const cloud::Instance& instance : instances) {
        if (!instance.name.contains(id)) {
            continue;
        }
        const QString name = QString(instance.name).remove(id);
        const slurm::Node* node = snapshot != nullptr ? snapshot->node(name) : nullptr;
        const bool isNeeded = node != nullptr && (!node->has("POWERED_DOWN") || node->cpusAllocated > 0);
        if (!missing.removeOne(name)) {
            unlisted << instance.name;
        } else if (spec.isElastic(name) && !isNeeded && instance.power != Off && instance.power != Changing) {
            billed << name;
        }
    }

    QList<Finding> findings;
    const auto add = [&](const QStringList& nodes, const QString& message, const QString& advice,
                         const char* kind) {
        if (!nodes.isEmpty()) {
            findings << slurm::aboutNodes({Severity::Critical, {}, message, advice, {}, kind}, nodes);
        }
    };
    const QString recover = "`hpcdeck recover " + cluster.name + "` ";
    const QString stop = "`hpcdeck stop " + cluster.name + "` switches off all of the cluster.";
    add(missing, "deployed, but not in the cloud", recover + "makes them again.", "not-in-cloud");
    add(unlisted, "in the cloud, but no part of the deployment", recover + "offers to delete them.",
        "not-in-state");
    if (snapshot == nullptr) {
        add(billed, "on and billed, with no head to switch them off", "Bring the head back, or " + stop,
            "billed");
    } else {
        add(billed, "billed, though Slurm does not have them on",
            "The head should switch them off. Else " + stop, "billed");
    }
    return findings;
}

QList<Finding> findingsOnBill(const slurm::Snapshot* snapshot, const Cluster& cluster, Services& services,
                              Progress& progress)
{
    if (!cluster.deployment.spec.isElastic() || cluster.pending || store::Journal::isBusy(cluster.name)) {
        return {};
    }
    try {
        const std::unique_ptr<cloud::Project> project = deploy::projectOf(cluster, services, progress);
        return project ? compareWithInstances(project->instances(), snapshot, cluster) : QList<Finding>();
    } catch (const Error& error) {
        progress.throwIfCancelled();
        return {{Severity::Warning, "cloud", "The cloud's instances cannot be compared with the cluster",
                 error.advice(), error.cause(), "bill-unchecked"}};
    }
}

} // namespace hpcdeck::monitor
