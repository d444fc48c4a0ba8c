#pragma once

#include "services/maintenance/node_shells.h"

namespace hpcdeck::maintenance {

// Nodes that gave the same answer.
struct LikeAnswers {
    QStringList nodes;
    NodeAnswer answer;
};

// The largest group comes first, so the odd node is last, and in sight.
QList<LikeAnswers> folded(const QList<NodeAnswer>& answers);
// As `clush -b` prints them. Nothing in it can act on a terminal.
QString textOf(const QList<LikeAnswers>& groups);

struct RunRequest {
    QString cluster;
    QStringList nodes;
    QString command;
    RunLimits limits;
    bool wakes = true; // Elastic nodes that are off, once the operator has agreed.
};

// The journal gets the name of its first program, and none of its arguments.
QList<LikeAnswers> runOnNodes(const RunRequest& request, Services& services, Progress& progress);

} // namespace hpcdeck::maintenance
