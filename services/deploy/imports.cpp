#include "services/deploy/imports.h"

#include "services/catalog/traits.h"
#include "services/cloud/accounts.h"
#include "services/cluster/kind.h"
#include "services/deploy/entry_facts.h"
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

// Returns whether it has settled any.
bool importThoseWithAnId(const QJsonObject& planned, Operation& operation)
{
    Cluster& cluster = operation.cluster;
    QJsonObject& leftovers = cluster.deployment.leftovers;
    const qsizetype before = leftovers.size();
    const QJsonObject account =
        cloud::findAccount(operation.vault(), cluster.provider, cluster.deployment.account).settings;
    for (const QString& address : leftovers.keys()) {
        QJsonObject values = planned[address].toObject();
        values["id"] = leftovers.value(address);
        values["account"] = account;
        for (const QString& pattern : idPatternsOf(address, cluster)) {
            const QString id = catalog::filledIn(pattern, catalog::leavesOf(values)).toString();
            if (id.isEmpty()) {
                continue;
            }
            operation.progress.step("Looking for " + address + ", which the interrupted run began");
            operation.tofu()->import(address, id, operation.progress);
            leftovers.remove(address);
            operation.save();
            break;
        }
    }
    return leftovers.size() < before;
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
