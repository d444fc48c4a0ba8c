#include "services/workflows/change.h"

#include "services/catalog/check.h"
#include "services/catalog/secrecy.h"
#include "services/catalog/values.h"
#include "services/core/text.h"
#include "services/slurm/actions.h"
#include "services/slurm/host_list.h"
#include "services/workflows/local_nodes.h"
#include "services/workflows/login.h"
#include "services/workflows/plan_facts.h"
#include "services/workflows/provision.h"
#include "services/workflows/secret_inputs.h"
#include "services/workflows/strays.h"
#include <QRegularExpression>

namespace hpcdeck {
namespace {

struct Losses {
    bool head = false;
    QStringList nodes;
};

Losses lossesIn(const Plan& plan)
{
    Losses losses;
    for (const Change& change : plan.changes) {
        if (change.action == Change::Action::Replace || change.action == Change::Action::Destroy) {
            losses.head = losses.head || isHead(change.address);
            losses.nodes << computeNodeIn(change.address);
        }
    }
    losses.nodes.removeAll(QString());
    return losses;
}

QStringList warningsFor(const Losses& losses, const Operation& operation, const Cluster& before)
{
    QStringList warnings;
    if (losses.head) {
        warnings << "The head node is replaced. Everything in /home is lost, and so is the job queue.";
    }
    if (!losses.head && losses.nodes.isEmpty()) {
        return warnings;
    }
    QStringList ended;
    try {
        const SharedSnapshot snapshot = connectTo(before, operation.with, operation.progress).snapshot(operation.progress, Section::Jobs);
        for (const Job& job : snapshot->jobs) {
            const QStringList nodes = job.nodeNames();
            if (std::any_of(nodes.begin(), nodes.end(), [&](const QString& node) { return losses.head || losses.nodes.contains(node); })) {
                ended << job.id + " (" + job.user + ')';
            }
        }
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        return warnings << "Running jobs may be lost: Slurm could not be asked. " + error.summary();
    }
    return ended.isEmpty() ? warnings
                           : warnings << counted(ended.size(), "running job") + " would be lost: " + ended.mid(0, 20).join(", ") + '.';
}

// Drains the nodes, ends what still runs there, and takes them out of Slurm. A cluster too broken for that can still be changed.
void retire(QStringList nodes, Operation& operation, const Cluster& before)
{
    if (nodes.isEmpty()) {
        return;
    }
    std::optional<Slurm> slurm;
    const auto asAdmin = [&](const QStringList& words) { slurm->perform(QStringList{"sudo", "-n"} + words, operation.progress); };
    const auto keepKnown = [&] {
        const SharedSnapshot snapshot = slurm->snapshot(operation.progress, Section::Nodes);
        nodes.removeIf([&](const QString& node) { return snapshot->node(node) == nullptr; });
        return !nodes.isEmpty();
    };
    try {
        slurm.emplace(connectTo(before, operation.with, operation.progress));
        if (keepKnown()) {
            operation.progress.step("Draining " + briefHostList(nodes));
            asAdmin(Action::onNodes("drain", nodes, "being removed by hpcdeck").words);
            asAdmin(Action::onNodes("down", nodes, "being removed by hpcdeck").words);
        }
        // Slurm keeps a node until its jobs have finished ending.
        for (const QDeadlineTimer deadline(std::chrono::seconds(90)); keepKnown();) {
            try {
                asAdmin({"scontrol", "delete", "NodeName=" + foldHostList(nodes)});
            } catch (const Error&) {
                if (deadline.hasExpired()) {
                    throw;
                }
                operation.progress.pause(std::chrono::seconds(1));
            }
        }
    } catch (const Error& error) {
        operation.progress.throwIfCancelled();
        operation.progress.warn(foldHostList(nodes) + " could not be taken out of Slurm. " + error.cause());
    }
}

void proposeChange(const ChangeRequest& request, const Module& module, Operation& operation)
{
    const DeploymentFolder folder = operation.folder();
    folder.propose(request.values, request.unset);
    // Where the script or the entry sets an input, leaving it out would not bring the default back.
    QJsonObject defaults;
    for (const QString& name : request.unset) {
        const Input& input = module.requireInput(name);
        if (input.supplied || (!input.required && folder.values().contains(name))) {
            defaults[name] = input.supplied ? withSupplied(module, {}, request.name)[name] : input.defaultValue;
        }
    }
    folder.propose(defaults);
    // A module that is turned off needs its account once more, to be destroyed.
    if (Deployment& deployment = operation.cluster.deployment; deployment.wired) {
        deployment.clouds << module.clouds(folder.inputs());
        deployment.clouds.removeDuplicates();
    }
}

// A change may be the cure for a create or change that failed, but must not hide any other unfinished work.
Unfinished changeOf(const Cluster& cluster)
{
    const QString unfinished = cluster.unfinished.operation;
    if (unfinished == "rotate" || unfinished == "destroy") {
        throw Error(cluster.name + " has an unfinished " + (unfinished == "rotate" ? "renewal." : "destroy."), {},
                    "Run `hpcdeck recover " + cluster.name + "` first.");
    }
    return {.operation = unfinished == "create" ? "create" : "change", .replace = cluster.unfinished.replace};
}

} // namespace

QList<Change> converge(Operation& operation, const Unfinished& what, const QString& title, bool planOnly)
{
    Progress& progress = operation.progress;
    const Cluster before = operation.cluster;
    if (!planOnly) {
        requireNoStrays(operation);
    }
    const Plan plan = operation.plan({.replace = what.replace + LocalNodes(before).lostResources()});
    learnFromPlan(operation.tofu().inspect(plan, progress), operation.cluster);
    requireOwnEntries(operation);

    // A cluster that was never ready has nothing to lose.
    const Losses losses = what.operation == "create" || before.deployment.wired ? Losses() : lossesIn(plan);
    const QStringList warnings = warningsFor(losses, operation, before);
    if (planOnly) {
        std::for_each(warnings.begin(), warnings.end(), [&](const QString& warning) { progress.warn(warning); });
        return plan.changes;
    }
    if (!plan.changes.isEmpty()) {
        progress.require({.title = title, .changes = plan.changes, .warnings = warnings});
    }
    if (losses.head) {
        progress.require({.kind = Question::Kind::Consent,
                          .title = "Replace the head of " + before.name + '?',
                          .detail = warnings.join('\n'),
                          .consent = "replace-head",
                          .word = before.name});
    }

    operation.begin(what);
    try {
        LocalNodes(before).start(progress);
    } catch (const Error& error) {
        // The plan may replace the very part that does not start.
        if (plan.changes.isEmpty() || error.kind() == Error::Kind::Cancelled) {
            throw;
        }
        progress.warn(error.cause());
    }
    if (!losses.head) {
        retire(losses.nodes, operation, before);
    }
    provision(operation, plan);
    return plan.changes;
}

QList<Change> change(ChangeRequest request, Services& with, Progress& progress)
{
    const Cluster cluster = deployedCluster(request.name, with);
    Module module = DeploymentFolder(cluster.deployment).module();
    module.notSecret << request.notSecret;
    for (const QString& name : request.values.keys() + request.unset) {
        module.requireInput(name);
    }
    // From here on the values hold references, and no secret.
    if (withoutSecrets(module, request.values) != request.values || !referencesIn(request.values).isEmpty()) {
        with.store.update(request.name, [](Cluster& stored) { stored.deployment.hasSecretInputs = true; });
        request.values = keepSecrets(module, request.values, cluster.deployment.id, with.vault(cluster));
    }

    QList<Change> changes;
    const auto work = [&](Operation& operation) {
        const Unfinished what = changeOf(operation.cluster);
        proposeChange(request, module, operation);
        bool complete = cluster.deployment.wired;
        if (const QJsonObject values = operation.folder().values(&complete); complete) {
            requireValidValues(module, values, progress, readingSecretsFrom(operation.vault()));
        }
        requireFreePort(request.values, operation.cluster);
        changes = converge(operation, what, "Change " + request.name + '?', request.planOnly);
        operation.folder().overruleSecrets(request.planOnly ? QStringList() : request.notSecret);
    };
    if (request.planOnly) {
        Operation::look(request.name, with, progress, work);
        return changes;
    }
    QStringList detail = QStringList(request.unset).replaceInStrings(QRegularExpression("$"), " unset");
    for (auto it = request.values.begin(); it != request.values.end(); ++it) {
        detail << it.key() + '=' + plainJson(it.value());
    }
    Operation::run({.cluster = request.name, .operation = "change", .detail = detail.join(' '), .inputs = request.values}, with, progress,
                   work);
    return changes;
}

void replaceNode(const QString& name, const QString& node, Services& with, Progress& progress)
{
    Operation::run({.cluster = name, .operation = "node replace", .detail = node}, with, progress, [&](Operation& operation) {
        const Deployment& deployment = operation.cluster.deployment;
        Unfinished what = changeOf(operation.cluster);
        const qsizetype before = what.replace.size();
        for (const QString& address : operation.tofu().stateAddresses(progress)) {
            if (!node.isEmpty() && (computeNodeIn(address) == node || (isHead(address) && (node == deployment.head || node == "head")))) {
                what.replace << address;
            }
        }
        if (what.replace.size() == before) {
            throw Error::input(name + " has no node \"" + node + "\".", {},
                               "Its nodes are " + foldHostList(deployment.computeNodes + QStringList(deployment.head)) + '.');
        }
        converge(operation, what, "Replace " + node + '?');
    });
}

} // namespace hpcdeck
