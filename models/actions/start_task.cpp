#include "models/actions/start_task.h"

#include "models/actions/launch.h"
#include "services/cloud/accounts.h"
#include "services/core/text.h"
#include "services/credentials/vault_check.h"
#include "services/deploy/drafts.h"
#include "services/monitor/node_checks.h"
#include "services/workflows/accounts.h"
#include "services/workflows/adopt.h"
#include "services/workflows/change.h"
#include "services/workflows/destroy.h"
#include "services/workflows/power.h"
#include "services/workflows/recover.h"
#include "services/workflows/upgrade.h"

namespace hpcdeck::actions {
namespace {

Result tested(const QString& cloud, const QString& account, Services& services, Progress& progress)
{
    const auto api = cloud::openAccount(services.vault(), cloud, account, progress);
    if (!api) {
        return {"The account " + account + " is saved."};
    }
    progress.step("Testing the account");
    for (const Finding& finding : api->check()) {
        if (finding.isProblem()) {
            throw Error("The account " + account + " is saved, but cannot make a cluster. " + finding.message,
                        finding.evidence, finding.advice);
        }
    }
    return {"The account " + account + " is saved. It passes every check."};
}

} // namespace

tasks::Task* create(fleet::Fleet& fleet, const workflows::CreateRequest& request, const QString& draft)
{
    return operate(fleet, request.name, "Creating " + request.name,
                   [request, draft](Services& services, Progress& progress) {
                       workflows::create(request, services, progress);
                       deploy::discardDraft(services, draft);
                       return Result{workflows::createdNote(services.store.cluster(request.name)) + '.'};
                   });
}

tasks::Task* attach(fleet::Fleet& fleet, const workflows::AttachRequest& request)
{
    fleet::Watches& watches = fleet.watches();
    const auto work = [&watches, request](Services& services, Progress& progress) {
        const auto keyring = std::make_shared<ssh::Keyring>();
        const auto slurm =
            std::make_shared<slurm::Slurm>(workflows::attach(request, services, progress, *keyring));
        watches.handOver(request.name, keyring, slurm);
        return Result{workflows::attachedNote(services.store.cluster(request.name))};
    };
    watches.holdBack(request.name);
    tasks::Task* task = operate(fleet, request.name, "Attaching " + request.name, work);
    QObject::connect(task, &tasks::Task::finished, &watches,
                     [&watches, name = request.name] { watches.release(name); });
    return task;
}

tasks::Task* adopt(fleet::Fleet& fleet, const QString& name, const QString& folder)
{
    return operate(fleet, name, "Adopting " + name, [name, folder](Services& services, Progress& progress) {
        workflows::adopt(name, folder, {}, services, progress);
        return Result{name + " is adopted."};
    });
}

tasks::Task* change(fleet::Fleet& fleet, const workflows::ChangeRequest& request)
{
    return operate(fleet, request.name, "Changing " + request.name,
                   [request](Services& services, Progress& progress) {
                       return Result{workflows::change(request, services, progress).isEmpty()
                                         ? "There was nothing to change."
                                         : request.name + " is changed."};
                   });
}

tasks::Task* replaceNode(fleet::Fleet& fleet, const QString& name, const QString& node)
{
    return operate(fleet, name, "Replacing " + node, [name, node](Services& services, Progress& progress) {
        workflows::replaceNode(name, node, {}, services, progress);
        return Result{node + " is replaced."};
    });
}

tasks::Task* recover(fleet::Fleet& fleet, const QString& name, Agreement agreement)
{
    return operate(fleet, name, "Recovering " + name,
                   [name, agreement](Services& services, Progress& progress) {
                       if (agreement == Agreement::ToAsk) {
                           progress.require(
                               {.title = "Recover " + name + '?',
                                .detail = "hpcdeck starts whatever is stopped, and finishes any interrupted "
                                          "operation. If anything has to change, you see the plan first."});
                       }
                       workflows::recover(name, {}, services, progress);
                       const std::optional<Cluster> left = services.store.find(name);
                       if (!left) {
                           return Result{name + " is destroyed."};
                       }
                       return Result{name + (left->deployment.stopped ? " is stopped." : " is recovered.")};
                   });
}

tasks::Task* upgrade(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Upgrading " + name, [name](Services& services, Progress& progress) {
        const bool wasCurrent = workflows::upgrade({name}, services, progress).isEmpty();
        return Result{name + (wasCurrent ? " is up to date." : " is upgraded.")};
    });
}

tasks::Task* stop(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Stopping " + name, [name](Services& services, Progress& progress) {
        workflows::stop(name, {}, services, progress);
        return Result{name + " is stopped."};
    });
}

tasks::Task* start(fleet::Fleet& fleet, const QString& name, Agreement agreement)
{
    return operate(fleet, name, "Starting " + name,
                   [name, agreement](Services& services, Progress& progress) {
                       if (agreement == Agreement::ToAsk) {
                           progress.require({.title = "Start " + name + '?',
                                             .detail = "The cluster starts again, and its queued jobs run."});
                       }
                       workflows::start(name, services, progress);
                       return Result{name + " is ready."};
                   });
}

tasks::Task* findDrift(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Looking for drift", [name](Services& services, Progress& progress) {
        return report(workflows::drift(name, services, progress), "The cluster matches its plan.");
    });
}

tasks::Task* destroy(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Destroying " + name, [name](Services& services, Progress& progress) {
        workflows::destroy(name, false, services, progress);
        return Result{name + " is destroyed."};
    });
}

tasks::Task* detach(fleet::Fleet& fleet, const QString& name)
{
    return operate(fleet, name, "Detaching " + name, [name](Services& services, Progress& progress) {
        progress.require({.title = "Detach " + name + '?',
                          .detail = "hpcdeck forgets it and its history. Nothing on the cluster changes."});
        workflows::detach(name, services);
        return Result{name + " is detached."};
    });
}

tasks::Task* checkNodes(fleet::Fleet& fleet, const QString& name)
{
    const auto work = [name, view = fleet.view(name)](Services& services, Progress& progress) {
        const Cluster cluster = services.store.cluster(name);
        return report(monitor::checkNodes(cluster, view ? view->snapshot.get() : nullptr, services, progress),
                      "slurmd, munge, clocks, /home, disks, GPUs and cloud-init are fine on every node.");
    };
    return launch(fleet, name, "Checking the nodes", {}, work);
}

tasks::Task* checkVault(fleet::Fleet& fleet, bool tryLogins)
{
    return launch(fleet, wholeVault, "Checking Vault", {},
                  [tryLogins](Services& services, Progress& progress) {
                      return report(credentials::checkVault(tryLogins, services, progress),
                                    "Vault and the clusters agree.");
                  });
}

tasks::Task* saveAccount(fleet::Fleet& fleet, const QString& cloud, const QString& name, const QString& file,
                         vault::SecretValues typed)
{
    const auto values = std::make_shared<vault::SecretValues>(std::move(typed));
    return launch(fleet, allAccounts, "Saving the account", {allAccounts},
                  [=](Services& services, Progress& progress) {
                      std::erase_if(*values, [](const auto& pair) { return pair.second.isEmpty(); });
                      if (!file.isEmpty()) {
                          values->merge(cloud::readAccountFile(cloud, file, name));
                      }
                      workflows::saveAccount(cloud, name, std::move(*values), services);
                      return tested(cloud, name, services, progress);
                  });
}

tasks::Task* removeAccount(fleet::Fleet& fleet, const QString& key)
{
    return launch(fleet, allAccounts, "Removing the account", {allAccounts},
                  [key](Services& services, Progress& progress) {
                      workflows::retireAccount(key.section('/', 0, 0), key.section('/', 1), services,
                                               progress);
                      return Result{"The account " + key.section('/', 1) + " is removed."};
                  });
}

} // namespace hpcdeck::actions
