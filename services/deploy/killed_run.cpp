#include "services/deploy/killed_run.h"

#include "services/cloud/provider.h"
#include "services/cluster/kind.h"
#include "services/core/text.h"
#include "services/tofu/address.h"

namespace hpcdeck::deploy {
namespace {

// What `tofu import` takes for it; empty where its type cannot be imported.
QString importIdOf(const QString& type, const QString& id)
{
    for (const cloud::Cloud& cloud : cloud::knownClouds()) {
        if (cloud::ResourceType known = cloud.type(type); !known.type.isEmpty()) {
            return known.importId.replace("{id}", id);
        }
    }
    return id;
}

} // namespace

QJsonObject leftoversAmong(const QJsonObject& begun, const QStringList& inState,
                           const QStringList& importedTypes)
{
    QJsonObject leftovers;
    for (auto it = begun.begin(); it != begun.end(); ++it) {
        const bool matters =
            tofu::isInCloud(it.key()) || importedTypes.contains(tofu::resourceTypeOf(it.key()));
        if (matters && !inState.contains(it.key())) {
            leftovers[it.key()] = it.value();
        }
    }
    return leftovers;
}

QString describeLeftover(const Cluster& cluster, const QString& address)
{
    const QString id = cluster.deployment.leftovers[address].toString();
    const QString type = tofu::resourceTypeOf(address);
    const QString importId = importIdOf(type, id.isEmpty() ? "ID" : id);

    const QString fact = address + (id.isEmpty() ? " may exist." : " exists, as " + id + '.');
    const QString hint =
        cluster.deployment.generatedRoot ? "" : ", where its name holds " + cluster.deployment.resourceId;
    const QString where = "in the cloud's console" + hint + '.';
    if (importId.isEmpty()) {
        return fact + " Delete it " + where;
    }
    const QString command =
        shellCommand({"hpcdeck", "tofu", cluster.name, "--", "import", address, importId});
    return fact + " Run `" + command + "`, or delete it " + where;
}

QStringList describeLeftovers(const Cluster& cluster)
{
    QStringList lines;
    for (const QString& address : cluster.deployment.leftovers.keys()) {
        lines << describeLeftover(cluster, address);
    }
    return lines;
}

void noteKilledRun(Operation& operation)
{
    store::Deployment& deployment = operation.cluster.deployment;
    const QStringList types = cluster::traitsOf(operation.cluster).value("imports").toObject().keys();
    QJsonObject begun =
        leftoversAmong(tofu::Tofu::lostByKilledApply(runFolderOf(operation.cluster.name)), {}, types);
    for (const QString& address : deployment.leftovers.keys()) {
        begun[address] = deployment.leftovers[address];
    }
    if (begun.isEmpty()) {
        return;
    }
    operation.repairState();
    operation.ensureInitialised();
    deployment.leftovers = leftoversAmong(begun, operation.tofu()->stateAddresses(operation.progress), types);
    operation.save();
    tofu::Tofu::forgetLastApply(runFolderOf(operation.cluster.name));
}

} // namespace hpcdeck::deploy
