#pragma once

#include "services/store/cluster.h"

#include <optional>

namespace hpcdeck::local {

// What a deployment must be told once the folder of its nodes has moved.
struct Move {
    QJsonObject inputs;
    // Takes OpenTofu's state as JSON text, and returns it with the new place in it.
    std::function<QString(const QString& state)> editState;
};

// Empty where the deployment, which has these inputs, surely knows where its nodes are.
std::optional<Move> moveOf(const Cluster& cluster, const QJsonObject& inputs);

} // namespace hpcdeck::local
