#pragma once

#include "services/store/cluster.h"

#include <QMap>

namespace hpcdeck::deploy {

// Which resources of a state are the cluster's nodes. The contract gives them no names, so without a manifest
// they are known by what they hold.
struct NodeResources {
    QStringList head;
    // All whose loss may be the head's. Where the head cannot be told, that is all that could be a machine.
    QStringList possibleHead;
    QMap<QString, QString> computeNodes; // The node that a resource belongs to, by address.

    // `state` is as `tofu show -json` gives it, alone or as a plan's prior_state.
    static NodeResources in(const QJsonValue& state, const store::Deployment& deployment);
    // What to replace for a new instance of the node; empty where there is no such node.
    QStringList addressesOf(const QString& node, const store::Deployment& deployment) const;
};

// The managed resources of a state, in all its modules.
QList<QJsonValue> resourcesInState(const QJsonValue& state);

} // namespace hpcdeck::deploy
