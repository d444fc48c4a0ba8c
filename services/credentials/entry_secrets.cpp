#include "services/credentials/entry_secrets.h"

#include "services/catalog/secrecy.h"
#include "services/catalog/traits.h"
#include "services/cluster/kind.h"
#include "services/cluster/status.h"
#include "services/core/text.h"
#include "services/deploy/entry_facts.h"
#include "services/deploy/losses.h"
#include "services/deploy/node_resources.h"
#include "services/deploy/outputs.h"
#include "services/deploy/secret_inputs.h"
#include "services/deploy/workloads.h"
#include "services/tofu/address.h"

#include <QRegularExpression>
#include <QScopeGuard>

namespace hpcdeck::credentials {
namespace {

// By name.
QJsonObject renewalsOfEntry(const Cluster& cluster)
{
    return cluster::traitsOf(cluster).value("renewals").toObject();
}

catalog::Path inputOf(const QJsonValue& renewal)
{
    return renewal["input"].toString().split('.');
}

// One of an input that is unset has nothing to renew.
QStringList renewableOn(const Cluster& cluster)
{
    const QJsonObject renewals = renewalsOfEntry(cluster);
    QStringList names = renewals.keys();
    names.removeIf([&](const QString& name) {
        return renewals[name]["input"].isString() &&
               !catalog::isSet(inputOf(renewals[name]).first(), deploy::placeholdersOf(cluster));
    });
    return names;
}

QStringList chosenSecrets(const QStringList& what, const Cluster& cluster, Progress& progress)
{
    const QStringList known = renewableOn(cluster);
    QStringList chosen = what == QStringList("all") || (what.isEmpty() && known.size() == 1) ? known : what;
    if (chosen.isEmpty()) {
        Question question{.kind = Question::Kind::Choice, .title = "Which secret of " + cluster.name + '?'};
        for (const QString& name : known) {
            question.choices << Choice{QChar('a' + static_cast<int>(question.choices.size())),
                                       capitalised(renewalsOfEntry(cluster).value(name)["title"].toString())};
        }
        const QString key = progress.choose(question);
        chosen << (key.isEmpty() ? QString() : known.value(key.front().unicode() - 'a'));
    }
    for (const QString& name : std::as_const(chosen)) {
        if (!known.contains(name)) {
            throw Error::input(name.isEmpty() ? "Say which secret to renew."
                                              : cluster.name + " has no " + name.left(40) + " to renew.",
                               {}, didYouMean(name, known) + "--what takes: " + known.join(", ") + ", all.");
        }
    }
    return chosen;
}

// A plan that only gives Kubernetes the new value needs no second review.
void applyRenewal(const QString& name, deploy::Operation& operation)
{
    const tofu::Plan plan = operation.plan();
    if (!deploy::Losses::declaredIn(plan.changes, operation.cluster).data.isEmpty()) {
        throw Error("The renewal is refused: its plan would lose data.", {},
                    "`hpcdeck drift " + operation.cluster.name + "` shows what differs.");
    }
    const bool doesMore = std::ranges::any_of(plan.changes, [](const Change& change) {
        return change.action != Change::Action::Change ||
               !tofu::resourceTypeOf(change.address).contains("secret");
    });
    if (doesMore) {
        operation.progress.require({.title = "Apply the rest of this plan too?", .changes = plan.changes});
    }
    if (plan.changes.isEmpty() && !operation.cluster.pending) {
        throw Error::input("The " + name + " is the one in use already.", {},
                           "Get a new one from its owner first.");
    }
    operation.begin({.work = Work::Rotate, .credentials = {name}});
    deploy::learnOutputs(operation, operation.apply(plan));
}

void renewKeysInCloud(const QString& name, const QJsonValue& renewal, deploy::Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const auto project =
        deploy::projectIn(renewal["cloud"].toString(), cluster, operation.services, operation.progress);
    operation.repairState();
    operation.ensureInitialised();
    const QRegularExpression address(renewal["address"].toString());
    QStringList ids;
    for (const QJsonValue& resource :
         deploy::resourcesInState(operation.tofu()->inspectState(operation.progress))) {
        if (resource["address"].toString().contains(address)) {
            ids << resource["values"]["id"].toString();
        }
    }
    if (!project || ids.isEmpty()) {
        throw Error::input(cluster.name + " has no " + name + " that hpcdeck can renew.", {},
                           "Renew it in the cloud's console.");
    }
    project->requireUsable();
    // A volume that is mounted keeps the key that it was mounted with.
    const bool restarts = cluster::can(cluster, cluster::Ability::ListComponents);
    if (!cluster.pending) {
        operation.progress.require(
            {.title = "Renew " + renewal["title"].toString() + " of " + cluster.name + '?',
             .detail = restarts ? "All its pods are stopped during the renewal, and then mount their volumes "
                                  "again. No data is lost."
                                : "",
             .warnings = restarts ? deploy::warningOfKubernetesJobs({}, operation) : QStringList()});
    }
    if (restarts) {
        deploy::endKubernetesJobs({}, operation);
    }
    operation.begin({.work = Work::Rotate, .credentials = {name}});
    if (restarts) {
        deploy::stopWorkloads(operation);
    }
    operation.progress.step("Replacing the keys in the cloud");
    for (const QString& id : std::as_const(ids)) {
        if (!project->adapter().renewKeysOf(id)) {
            throw Error("The cloud has kept the keys of " + id.section('/', -1) + '.', {},
                        "`hpcdeck recover " + cluster.name + "` tries again.");
        }
    }
    applyRenewal(name, operation);
    if (restarts) {
        deploy::startWorkloads(operation);
    }
}

// One that is kept elsewhere in Vault is its owner's to replace, and is only read again.
void renewInput(const QString& name, const QJsonValue& renewal, deploy::Operation& operation)
{
    const Cluster& cluster = operation.cluster;
    const catalog::Path path = inputOf(renewal);
    const QJsonObject inputs = operation.folder().inputs();
    const QString before = catalog::valueAt(inputs, path).toString();
    if (cluster.pending ||
        !catalog::entryOf(before).startsWith(deploy::inputsFolderOf(cluster.deployment.id))) {
        applyRenewal(name, operation);
        return;
    }
    Answer answer =
        operation.progress.ask({.kind = Question::Kind::Secret,
                                .title = "The new " + path.last() + " of " + renewal["title"].toString(),
                                .detail = renewal["help"].toString()});
    if (!answer.accepted || answer.secret.isEmpty()) {
        throw Error::cancelled();
    }
    const QString after = deploy::putSecret(operation.vault(), deploy::newReference(cluster.deployment.id),
                                            std::move(answer.secret));
    const auto forgetUnused = qScopeGuard([&] {
        try {
            const bool isTaken = catalog::valueAt(operation.folder().committedInputs(), path) == after;
            operation.vault().purge(catalog::entryOf(isTaken ? before : after));
        } catch (const Error& error) {
            operation.progress.warn("An unused secret is left in Vault. " + error.cause());
        }
    });
    operation.propose({{path.first(), catalog::withValueAt(inputs, path, after)[path.first()]}});
    applyRenewal(name, operation);
}

Renewed renewSecret(const QString& name, deploy::Operation& operation)
{
    const QJsonValue renewal = renewalsOfEntry(operation.cluster).value(name);
    (renewal["input"].isString() ? renewInput : renewKeysInCloud)(name, renewal, operation);
    operation.finish();
    return {name};
}

} // namespace

bool areSecretsOfEntry(const QStringList& what, const Cluster& cluster)
{
    return cluster::can(cluster, cluster::Ability::RenewSecrets) &&
           (!cluster::can(cluster, cluster::Ability::Renew) ||
            renewalsOfEntry(cluster).contains(what.value(0)));
}

QList<Renewed> renewSecrets(const QString& name, const QStringList& what, Services& services,
                            Progress& progress)
{
    QList<Renewed> renewed;
    const auto work = [&](deploy::Operation& operation) {
        cluster::requireNotStopped(operation.cluster);
        if (operation.cluster.pending) {
            throw cluster::mustRecoverFirst(operation.cluster);
        }
        for (const QString& secret : chosenSecrets(what, operation.cluster, progress)) {
            renewed << renewSecret(secret, operation);
        }
    };
    deploy::Operation::run({.cluster = name, .operation = "rotate", .detail = what.join(' ')}, services,
                           progress, work);
    return renewed;
}

void completeRenewalOfSecrets(deploy::Operation& operation)
{
    renewSecret(QString(operation.cluster.pending.credentials.value(0)), operation);
}

} // namespace hpcdeck::credentials
