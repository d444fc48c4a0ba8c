#include "models/live/errands.h"

#include "services/core/text.h"
#include "services/workflows/accounts.h"
#include "services/workflows/act.h"
#include "services/workflows/adopt.h"
#include "services/workflows/change.h"
#include "services/workflows/destroy.h"
#include "services/workflows/drafts.h"
#include "services/workflows/fleet_renewal.h"
#include "services/workflows/node_checks.h"
#include "services/workflows/recover.h"
#include "services/workflows/rotate.h"
#include "services/workflows/vault_check.h"

namespace hpcdeck::errands {
namespace {

using Result = Task::Result;

Task* launch(Fleet& fleet, const QString& subject, const QString& title, const std::function<Result(Services&, Progress&)>& work)
{
    return fleet.start(subject, title, [&with = fleet.services(), work](Progress& progress) { return work(with, progress); });
}

Result report(const QList<Finding>& findings, const QString& allClear)
{
    return {findings.isEmpty() ? allClear : "The check has " + counted(findings.size(), "finding") + '.', findings};
}

} // namespace

Task* create(Fleet& fleet, const CreateRequest& request, const QString& draft)
{
    return launch(fleet, request.name, "Creating " + request.name, [request, draft](Services& with, Progress& progress) {
        hpcdeck::create(request, with, progress);
        discardDraft(with, draft);
        return Result{request.name + " is ready."};
    });
}

Task* attach(Fleet& fleet, const AttachRequest& request)
{
    Task* task = launch(fleet, request.name, "Attaching " + request.name, [&fleet, request](Services& with, Progress& progress) {
        const auto keyring = std::make_shared<Keyring>();
        fleet.keepConnection(request.name, keyring, std::make_shared<Slurm>(hpcdeck::attach(request, with, progress, *keyring)));
        return Result{request.name + " is attached."};
    });
    if (task != nullptr) {
        fleet.expectConnection(request.name, true);
        QObject::connect(task, &Task::finished, &fleet, [&fleet, name = request.name] { fleet.expectConnection(name, false); });
    }
    return task;
}

Task* adopt(Fleet& fleet, const QString& name, const QString& folder)
{
    return launch(fleet, name, "Adopting " + name, [name, folder](Services& with, Progress& progress) {
        hpcdeck::adopt(name, folder, {}, with, progress);
        return Result{name + " is adopted."};
    });
}

Task* change(Fleet& fleet, const ChangeRequest& request)
{
    return launch(fleet, request.name, "Changing " + request.name, [request](Services& with, Progress& progress) {
        return Result{hpcdeck::change(request, with, progress).isEmpty() ? "There was nothing to change." : request.name + " is changed."};
    });
}

Task* replaceNode(Fleet& fleet, const QString& name, const QString& node)
{
    return launch(fleet, name, "Replacing " + node, [name, node](Services& with, Progress& progress) {
        hpcdeck::replaceNode(name, node, with, progress);
        return Result{node + " is replaced."};
    });
}

Task* renew(Fleet& fleet, const QString& name, bool revoke, bool ask)
{
    return launch(fleet, name, "Renewing the password", [name, revoke, ask](Services& with, Progress& progress) {
        const int version = rotate({name, revoke, !revoke && !ask}, with, progress);
        return Result{QString("Renewed to version %1.").arg(version) +
                      (with.store.cluster(name).deployment.wired ? "" : " The new password logs in, and the old one does not.")};
    });
}

Task* renewDue(Fleet& fleet)
{
    return launch(fleet, wholeFleet, "Renewing what is due", [](Services& with, Progress& progress) {
        const QList<Renewal> renewals = rotateFleet(renewableClusters(with.store, true), false, with, progress);
        QList<Finding> failures;
        for (const Renewal& renewal : renewals) {
            if (renewal.failure) {
                failures << Finding{Severity::Critical, renewal.cluster, renewal.failure->summary(), renewal.failure->advice(),
                                    renewal.failure->why()};
            }
        }
        return Result{QString("Renewed %1 of %2.").arg(renewals.size() - failures.size()).arg(counted(renewals.size(), "password")),
                      failures};
    });
}

Task* recover(Fleet& fleet, const QString& name)
{
    return launch(fleet, name, "Recovering " + name, [name](Services& with, Progress& progress) {
        hpcdeck::recover(name, with, progress);
        return Result{name + " is recovered."};
    });
}

Task* findDrift(Fleet& fleet, const QString& name)
{
    return launch(fleet, name, "Looking for drift", [name](Services& with, Progress& progress) {
        return report(drift(name, with, progress), "The cluster matches its plan.");
    });
}

Task* destroy(Fleet& fleet, const QString& name)
{
    return launch(fleet, name, "Destroying " + name, [name](Services& with, Progress& progress) {
        hpcdeck::destroy(name, with, progress);
        return Result{name + " is destroyed."};
    });
}

Task* detach(Fleet& fleet, const QString& name)
{
    return launch(fleet, name, "Detaching " + name, [name](Services& with, Progress& progress) {
        progress.require(
            {.title = "Detach " + name + '?', .detail = "hpcdeck forgets it and its history. Nothing on the cluster changes."});
        hpcdeck::detach(name, with);
        return Result{name + " is detached."};
    });
}

Task* act(Fleet& fleet, const QString& name, const std::function<Action()>& action)
{
    const std::shared_ptr<Watch> watch = fleet.watch(name);
    return !watch ? nullptr : launch(fleet, name, "Asking Slurm", [name, action, watch](Services& with, Progress& progress) {
        const Cluster cluster = with.store.cluster(name);
        const Action made = action();
        progress.require(reviewOf(made, cluster));
        watch->borrow([&](Slurm& slurm) { hpcdeck::act(made, cluster, slurm, with, progress); });
        return Result{made.title + ": done."};
    });
}

Task* checkNodes(Fleet& fleet, const QString& name)
{
    const std::shared_ptr<const View> view = fleet.watch(name) ? fleet.watch(name)->view() : nullptr;
    return launch(fleet, name, "Checking the nodes", [name, view](Services& with, Progress& progress) {
        const Cluster cluster = with.store.cluster(name);
        return report(hpcdeck::checkNodes(cluster, nodesToCheck(cluster, view ? view->snapshot.get() : nullptr), with, progress),
                      "slurmd, munge, clocks, /home, disks and cloud-init are fine on every node.");
    });
}

Task* checkVault(Fleet& fleet, bool tryLogins)
{
    return launch(fleet, wholeVault, "Checking Vault", [tryLogins](Services& with, Progress& progress) {
        return report(hpcdeck::checkVault(tryLogins, with, progress), "Vault and the clusters agree.");
    });
}

Task* saveAccount(Fleet& fleet, const QString& cloud, const QString& name, const QString& file, SecretValues typed)
{
    const auto values = std::make_shared<SecretValues>(std::move(typed));
    return launch(fleet, allAccounts, "Saving the account", [=](Services& with, Progress&) {
        std::erase_if(*values, [](const auto& pair) { return pair.second.isEmpty(); });
        values->merge(file.isEmpty() ? SecretValues() : readAccountFile(cloud, file, name));
        hpcdeck::saveAccount(cloud, name, std::move(*values), with);
        return Result{"The account " + name + " is saved."};
    });
}

Task* removeAccount(Fleet& fleet, const QString& key)
{
    return launch(fleet, allAccounts, "Removing the account", [key](Services& with, Progress& progress) {
        retireAccount(key.section('/', 0, 0), key.section('/', 1), with, progress);
        return Result{"The account " + key.section('/', 1) + " is removed."};
    });
}

Task* giveSecret(Fleet& fleet, const QString& name, Gift gift, const std::function<void(Secret)>& deliver)
{
    return launch(fleet, name, "Handing over", [name, gift, deliver](Services& with, Progress& progress) {
        hpcdeck::giveSecret(with.store.cluster(name), gift, with, progress, deliver);
        return Result{noteOnGift(gift)};
    });
}

} // namespace hpcdeck::errands
