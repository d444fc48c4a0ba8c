#include "services/deploy/leftovers.h"

#include "services/catalog/provider_names.h"
#include "services/core/text.h"
#include "services/providers/provider.h"
#include "services/tofu/address.h"

namespace hpcdeck::deploy {
namespace {

// Where nobody can be asked, the answer is no: there is more to do than to agree.
bool isAgreedTo(const Question& question, Progress& progress)
{
    try {
        return progress.ask(question).accepted;
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::Input) {
            throw;
        }
        return false;
    }
}

} // namespace

QJsonObject leftoversAmong(const QJsonObject& begun, const QStringList& inState)
{
    QJsonObject leftovers;
    for (auto it = begun.begin(); it != begun.end(); ++it) {
        if (tofu::isInCloud(it.key()) && !inState.contains(it.key())) {
            leftovers[it.key()] = it.value();
        }
    }
    return leftovers;
}

QString describeLeftover(const Cluster& cluster, const QString& address)
{
    const QString id = cluster.deployment.leftovers[address].toString();
    const QString type = tofu::resourceTypeOf(address);
    const providers::Provider& provider =
        providers::providerCalled(catalog::providersOfResources({type}).value(0));
    const QString importId = provider.importId(type, id.isEmpty() ? "ID" : id);

    const QString fact = address + (id.isEmpty() ? " may exist." : " exists, as " + id + '.');
    const QString where =
        "in the cloud's console, where its name holds " + cluster.deployment.resourceId + '.';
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

void findLeftovers(Operation& operation)
{
    store::Deployment& deployment = operation.cluster.deployment;
    QJsonObject begun =
        leftoversAmong(tofu::Tofu::lostByKilledApply(runFolderOf(operation.cluster.name)), {});
    for (const QString& address : deployment.leftovers.keys()) {
        begun[address] = deployment.leftovers[address];
    }
    if (begun.isEmpty()) {
        return;
    }
    operation.repairState();
    operation.ensureInitialised();
    deployment.leftovers = leftoversAmong(begun, operation.tofu().stateAddresses(operation.progress));
    operation.save();
    tofu::Tofu::forgetLastApply(runFolderOf(operation.cluster.name));
}

void requireLeftoversDeleted(Operation& operation)
{
    Cluster& cluster = operation.cluster;
    if (cluster.deployment.leftovers.isEmpty()) {
        return;
    }
    const QString list = describeLeftovers(cluster).join('\n');
    const Question question{
        .kind = Question::Kind::Consent,
        .title = "Have you deleted what the killed run left in the cloud?",
        .detail =
            "The state does not know these, so nothing here can remove them, and they may be billed.\n" +
            list,
        .consent = "strays-deleted",
        .word = "deleted",
        .verb = "Yes"};
    if (!isAgreedTo(question, operation.progress)) {
        throw Error("A killed run left " + counted(cluster.deployment.leftovers.size(), "resource") +
                        " that the state lacks.",
                    list,
                    "Import or delete each, then try again. Once they are deleted, run `hpcdeck recover " +
                        cluster.name + " --consent strays-deleted`, or `destroy` with that consent.");
    }
    cluster.deployment.leftovers = {};
    operation.save();
}

} // namespace hpcdeck::deploy
