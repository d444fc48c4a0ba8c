#pragma once

#include "services/catalog/module.h"
#include "services/core/finding.h"
#include "services/providers/account_file.h"
#include "services/providers/cloud_api.h"
#include "services/store/services.h"

#include <QProcessEnvironment>

namespace hpcdeck::providers {

// How long new nodes may take to register with Slurm, and how often to ask.
struct Timeout {
    std::chrono::seconds limit;
    std::chrono::milliseconds interval;
};

// What a deployment must be told once the folder of its nodes has moved.
struct Move {
    QJsonObject inputs;
    // Takes OpenTofu's state as JSON text, and returns it with the new place in it.
    std::function<QString(const QString& state)> editState;
};

// A place where clusters run. The defaults are those of a cloud that hpcdeck reaches through OpenTofu alone,
// so a provider overrides only what it knows better. It holds no state, and any thread may use it.
class Provider {
public:
    virtual ~Provider() = default;

    // As in --provider, in Vault paths, and in the folder of its hpc module.
    virtual QString name() const = 0;

    // Its accounts.

    // What one holds; null where it needs none.
    virtual const Cloud* cloud() const { return nullptr; }
    virtual vault::SecretValues readAccount(const AccountFile& file) const { return file.fields(); }
    // Throws where the fields contradict each other.
    virtual void checkAccount(const vault::SecretValues& /*values*/) const {}
    // Called once an account's fields are in the environment, under their own names.
    virtual void completeEnvironment(QProcessEnvironment& /*environment*/) const {}

    // Null where hpcdeck does not speak its API. A deployment's `inputs` may name another project than the
    // account.
    virtual std::unique_ptr<CloudApi> openApi(vault::SecretValues&& /*account*/,
                                              const QJsonObject& /*inputs*/, Progress& /*progress*/) const
    {
        return nullptr;
    }

    // Whether that API can stop instances and keep their disks.
    virtual bool canStopInstances() const { return false; }

    // A new cluster of its hpc module.

    // What `doctor` says of it.
    virtual QList<Finding> checkMachine() const { return {}; }
    // Whether the module's nodes need what `requireUsable` checks.
    virtual bool runsNodesOf(const catalog::Module& /*module*/) const { return true; }
    virtual void requireUsable() const {}
    // The inputs that hpcdeck fills in, unless the operator has.
    virtual QJsonObject suppliedInputs(const Cluster& /*cluster*/, Services& /*services*/) const
    {
        return {};
    }
    // The inputs that a copy of a cluster must not take over.
    virtual QStringList uniqueInputs() const { return {}; }
    // Throws for a value that the module accepts, and that cannot work here and now.
    virtual void checkInputs(const QJsonObject& /*values*/, const Cluster& /*cluster*/) const {}
    // Slow work between the review and the apply.
    virtual void prepare(const Cluster& /*cluster*/, Progress& /*progress*/) const {}
    // A cloud's nodes install their packages at first boot.
    virtual Timeout patience() const { return {std::chrono::minutes(30), std::chrono::seconds(5)}; }

    // What exists for a cluster. Those without a Progress ask no server.

    // Its nodes share one machine's processors and memory, cost nothing, and end with that machine.
    virtual bool isOneMachine() const { return false; }
    // Notes what it will need of a resource that a plan describes.
    virtual void learn(const QString& /*address*/, const QJsonValue& /*values*/, Cluster& /*cluster*/) const
    {
    }
    // Nobody can get in until it is started.
    virtual bool isStopped(const Cluster& /*cluster*/) const { return false; }
    virtual QStringList stoppedNodes(const Cluster& /*cluster*/) const { return {}; }
    // The addresses of resources that are gone though a plan cannot tell, so that only replacing them helps.
    virtual QStringList lostResources(const Cluster& /*cluster*/) const { return {}; }
    // Why its nodes may be running where `removeAll` would not find them; empty where there is no doubt.
    virtual QString orphanWarning(const Cluster& /*cluster*/) const { return {}; }
    // The inputs that keep the nodes' files in that folder, wherever the deployment is.
    virtual QJsonObject inputsForNodesIn(const QString& /*folder*/) const { return {}; }
    // Empty where the deployment, which has these inputs, surely knows where its nodes are.
    virtual std::optional<Move> moveOf(const Cluster& /*cluster*/, const QJsonObject& /*inputs*/) const
    {
        return std::nullopt;
    }
    // What `tofu import` takes for one of its resources; empty where that type cannot be imported.
    virtual QString importId(const QString& /*type*/, const QString& id) const { return id; }

    // Acting on it.

    // These two are for nodes that no API knows.
    virtual void start(const Cluster& /*cluster*/, Progress& /*progress*/) const {}
    virtual void stop(const Cluster& /*cluster*/, Progress& /*progress*/) const {}
    // Removes the nodes that the plan no longer has, whether or not the state knew them.
    virtual void removeExtraNodes(const Cluster& /*cluster*/, Progress& /*progress*/) const {}
    // Whether `removeAll` leaves nothing, even where OpenTofu cannot run.
    virtual bool canRemoveAll() const { return false; }
    virtual void removeAll(const Cluster& /*cluster*/, Progress& /*progress*/) const {}
};

// The registry, in the order in which they are offered.
const QList<const Provider*>& allProviders();
// One with the defaults where there is none of that name, as a module of the operator's may run anywhere.
const Provider& providerCalled(const QString& name);
// The one that a first cluster is offered, which needs no account.
const Provider& defaultProvider();
// The one that an account is for, unless another is named.
const Provider& defaultCloud();

} // namespace hpcdeck::providers
