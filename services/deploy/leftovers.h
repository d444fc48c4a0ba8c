#pragma once

#include "services/cloud/project.h"
#include "services/deploy/operation.h"

namespace hpcdeck::deploy {

// The id that hpcdeck drew for a deployment, where a resource's name holds one. An id that a script's author
// chose is not unique enough to tell whose a resource is. A kept home is no deployment's.
QString deploymentIdIn(const QString& resourceName);
// By its name or its label.
QString deploymentIdOf(const cloud::Resource& resource);
// Its type and its name.
QString describe(const cloud::Resource& resource);

// Where a deployment's state and its cloud disagree, as after a run that was killed or failed, or a deletion
// in the cloud's console. What the state lacks is billed, and no plan would remove it.
//
// It asks the cloud where it can. Elsewhere it goes by what a killed run had begun, which the record keeps.
class Leftovers {
public:
    explicit Leftovers(Operation& operation);

    // Those of `all` that carry the deployment's id and are not in its state, but for its autoscaler's nodes.
    static QList<cloud::Resource> unlistedAmong(QList<cloud::Resource> all, Operation& operation);

    const QList<cloud::Resource>& unlisted() const { return m_unlisted; }
    // Whether OpenTofu cannot plan until `correctState` has run.
    bool blocksPlans() const { return !m_vanished.isEmpty(); }
    QList<Finding> findings() const;

    // Takes the cluster's volume out of those to delete. Returns its id; empty where the state has one.
    QString spareVolume();
    // For a destroy: the nodes that the cluster's autoscaler has made count as unlisted from now on.
    void includeAutoscaledNodes();
    // Takes out of the state what is gone from the cloud, or has lost what it stands on.
    void correctState() const;
    void askToDeleteUnlisted() const;
    // Asks the cloud again, deletes all that still carries the id and is not in the state, and waits until it
    // is gone.
    void deleteUnlisted() const;
    // For those that hpcdeck cannot delete: throws unless the operator says that they have.
    void requireOthersDeleted() const;

private:
    void askCloud();

    Operation& m_operation;
    std::unique_ptr<cloud::Project> m_project; // Null where the cloud cannot be asked.
    QList<cloud::Resource> m_unlisted;
    QList<cloud::Resource> m_autoscaled;
    QStringList m_vanished; // The cloud says that they are gone, and OpenTofu cannot plan without them.
    QStringList m_orphans;  // In the state without what they stand on. They count as unlisted.
    bool m_stateHasVolume = false;
    bool m_includesAutoscaled = false;
    QString m_spared;
};

} // namespace hpcdeck::deploy
