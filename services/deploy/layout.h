#pragma once

#include "services/deploy/deployment_folder.h"

namespace hpcdeck::deploy {

// What the operator says of a new deployment, beside its module and its values.
struct Order {
    QString name;
    QString id;
    QString account;
    QString requester;
    QString script;
};

// How a deployment's folder calls its module: by a script, for a module to the hpc contract, or by a root
// that hpcdeck generates, for any other.
class Layout {
public:
    virtual ~Layout() = default;

    // A new deployment.

    // Adds those that follow from the order.
    virtual QJsonObject completeValues(const catalog::Module& module, const Order& order,
                                       QJsonObject values) const = 0;
    // Fills in the record: its layout, its accounts, and the age of its credentials.
    virtual void describe(const catalog::Module& module, const Order& order, const QJsonObject& values,
                          Cluster& cluster) const = 0;
    virtual void requireSound(const Order& order, const QJsonObject& values) const = 0;
    // Puts the module, and what calls it, in an empty folder. Returns the label of the call, if it has one.
    virtual QString layOut(const DeploymentFolder& folder, const catalog::Module& module, const Order& order,
                           const QJsonObject& values) const = 0;
    // Fills in the record from an initialised folder that someone else made.
    virtual void recognise(const DeploymentFolder& folder, Cluster& cluster) const = 0;

    // Its files.

    // The oldest format of a folder that has this layout.
    virtual int format() const = 0;
    virtual catalog::Module module(const DeploymentFolder& folder) const = 0;
    // The arguments that the call has of its own, as far as they are plain values. `complete` tells whether
    // it has no other.
    virtual QJsonObject arguments(const DeploymentFolder& folder, bool* complete) const = 0;
    // Makes the call take these inputs.
    virtual void writeInputs(const DeploymentFolder& folder, const QJsonObject& inputs) const = 0;
    // Whether its modules log in to Vault themselves.
    virtual bool usesVault(const DeploymentFolder& folder) const = 0;
    virtual bool isInitialised(const DeploymentFolder& folder) const = 0;
    virtual void noteInitialised(const DeploymentFolder& /*folder*/) const {}

    // What its record learns.

    virtual void learnInputs(const catalog::Module& /*module*/, const QJsonObject& /*inputs*/,
                             Cluster& /*cluster*/) const
    {
    }
    virtual void learnPlan(const QJsonObject& plan, Cluster& cluster) const = 0;
    // Its catalog entry, which can say what outputs mean; empty where it has none.
    virtual catalog::Module entryFor(const DeploymentFolder& /*folder*/) const { return {}; }
    // Whether all its outputs are marked sensitive, so that an apply reports none of their values.
    virtual bool hidesAllOutputs() const = 0;
};

const Layout& scriptLayout();
const Layout& generatedLayout();

inline const Layout& layoutOf(const store::Deployment& deployment)
{
    return deployment.generatedRoot ? generatedLayout() : scriptLayout();
}

inline const Layout& layoutFor(const catalog::Module& module)
{
    return module.hasGeneratedRoot() ? generatedLayout() : scriptLayout();
}

} // namespace hpcdeck::deploy
