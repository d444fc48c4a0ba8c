#include "services/deploy/imports.h"

#include "services/catalog/traits.h"
#include "services/cloud/accounts.h"
#include "services/cluster/kind.h"
#include "services/deploy/entry_facts.h"
#include "services/deploy/import_blocks.h"
#include "services/deploy/killed_run.h"
#include "services/deploy/plan_facts.h"
#include "services/kubernetes/release.h"
#include "services/tofu/address.h"

namespace hpcdeck::deploy {
namespace {

// The patterns of its import id, the best first. An empty one says that making it again does no harm.
QStringList idPatternsOf(const QString& address, const Cluster& cluster)
{
    return cluster::traitsOf(cluster)
        .value("imports")[tofu::resourceTypeOf(address)]
        .toVariant()
        .toStringList();
}

bool mayBeImported(const Cluster& cluster)
{
    return std::ranges::any_of(cluster.deployment.leftovers.keys(), [&](const QString& address) {
        return !idPatternsOf(address, cluster).value(0).isEmpty();
    });
}

// By address.
QJsonObject plannedValues(Operation& operation)
{
    QJsonObject values;
    for (const QJsonValue& resource :
         plannedResources(operation.tofu()->inspect(operation.plan(), operation.progress))) {
        values[resource["address"].toString()] = resource["change"]["after"];
    }
    return values;
}

// By address, for those whose values fill in a pattern.
QMap<QString, QString> importIds(const QJsonObject& planned, const Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const QJsonObject& leftovers = cluster.deployment.leftovers;
    const QJsonObject account =
        cloud::findAccount(operation.vault(), cluster.provider, cluster.deployment.account).settings;
    QMap<QString, QString> ids;
    for (const QString& address : leftovers.keys()) {
        QJsonObject values = planned[address].toObject();
        values["id"] = leftovers.value(address);
        values["account"] = account;
        for (const QString& pattern : idPatternsOf(address, cluster)) {
            if (const QString id = catalog::filledIn(pattern, catalog::leavesOf(values)).toString();
                !id.isEmpty()) {
                ids[address] = id;
                break;
            }
        }
    }
    return ids;
}

// `tofu import` reads the whole module, and fails where a count depends on what is not made yet. A plan can
// be held to these resources. It may also finish making them, and must touch nothing else in the cloud.
void importByPlan(QMap<QString, QString> ids, Operation& operation)
{
    Progress unheard;
    while (!ids.isEmpty()) {
        const ImportBlocks blocks(operation.folder(), ids);
        tofu::Plan plan;
        try {
            plan = operation.tofu()->plan({.targets = ids.keys()}, unheard);
        } catch (const Error& error) {
            const QString said = QString(error.why()).replace("\\\"", "\"");
            const auto isMissing = [&](QMap<QString, QString>::iterator one) {
                return said.contains("existing object to \"" + one.key() + '"');
            };
            if (ids.removeIf(isMissing) == 0) {
                throw;
            }
            continue;
        }
        for (const Change& change : std::as_const(plan.changes)) {
            if (tofu::isInCloud(change.address) &&
                !operation.cluster.deployment.leftovers.contains(change.address)) {
                throw Error("The resources that the interrupted run had begun to create could not be "
                            "imported into the state.",
                            "That would also change " + change.address + '.',
                            describeLeftovers(operation.cluster).join('\n'));
            }
        }
        operation.tofu()->apply(plan, unheard);
        tofu::Tofu::forgetLastApply(runFolderOf(operation.cluster.name));
        return;
    }
}

// Returns whether it has settled any.
bool importThoseWithAnId(const QJsonObject& planned, Operation& operation)
{
    QMap<QString, QString> ids = importIds(planned, operation);
    const bool hasAny = !ids.isEmpty();
    while (!ids.isEmpty()) {
        QStringList settled(ids.firstKey());
        operation.progress.step("Looking for " + ids.firstKey() + ", which the interrupted run began");
        if (!operation.tofu()->import(ids.firstKey(), ids.first(), operation.progress)) {
            importByPlan(ids, operation);
            settled = ids.keys();
        }
        for (const QString& address : std::as_const(settled)) {
            ids.remove(address);
            operation.cluster.deployment.leftovers.remove(address);
        }
        operation.save();
    }
    return hasAny;
}

// An apply that is merely cancelled can leave it out of the state too.
void noteInterruptedRelease(Operation& operation)
{
    Cluster& cluster = operation.cluster;
    const kubernetes::Kubectl kubectl = kubectlFor(cluster, operation.services, operation.progress);
    const QString release = releaseOf(cluster);
    if (kubernetes::statusOfRelease(release, kubectl).isEmpty()) {
        return;
    }
    kubernetes::failPendingRevision(release, kubectl);
    operation.repairState();
    operation.ensureInitialised();
    const QString address = traitOf(cluster, "kubernetes")["address"].toString();
    if (!operation.tofu()->stateAddresses(operation.progress).contains(address)) {
        cluster.deployment.leftovers[address] = QString();
    }
}

} // namespace

void importWhatWasBegun(Operation& operation)
{
    Cluster& cluster = operation.cluster;
    if (!cluster::traitsOf(cluster).contains("imports") || cluster.deployment.account.isEmpty() ||
        !operation.folder().exists()) {
        return;
    }
    noteKilledRun(operation);
    if (cluster::can(cluster, cluster::Ability::ListComponents)) {
        noteInterruptedRelease(operation);
    }
    if (cluster.deployment.leftovers.isEmpty()) {
        return;
    }
    operation.folder().state().backUp();
    importThoseWithAnId({}, operation);
    // A name may be made from what has just been imported.
    while (mayBeImported(cluster) && importThoseWithAnId(plannedValues(operation), operation)) {
    }
    for (const QString& address : cluster.deployment.leftovers.keys()) {
        if (idPatternsOf(address, cluster).contains(QString())) {
            cluster.deployment.leftovers.remove(address);
        }
    }
    operation.save();
}

} // namespace hpcdeck::deploy
