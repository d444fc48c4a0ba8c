#pragma once

#include "services/deploy/operation.h"

namespace hpcdeck::workflows {

struct ChangeRequest {
    QString name;
    QJsonObject values;
    bool planOnly = false;
    QStringList unset; // Inputs that go back to their defaults.
    QStringList notSecret;
    QString busyNodes; // As for `deploy::Review`.
};

// Plans the new inputs, has the plan reviewed with what it would lose, and applies it. Returns the plan's
// changes.
QList<Change> change(ChangeRequest request, Services& services, Progress& progress);
void replaceNode(const QString& name, const QString& node, const QString& busyNodes, Services& services,
                 Progress& progress);

} // namespace hpcdeck::workflows
