#pragma once

#include "services/workflows/operation.h"

namespace hpcdeck {

struct ChangeRequest {
    QString name;
    QJsonObject values;
    bool planOnly = false;
    QStringList unset; // Inputs that go back to their defaults.
    QStringList notSecret;
};

// Plans the new inputs, has the plan reviewed with what it would lose, and applies it. Returns the plan's changes.
QList<Change> change(ChangeRequest request, Services& with, Progress& progress);
void replaceNode(const QString& name, const QString& node, Services& with, Progress& progress);

// Brings a deployment to what its folder says, from wherever it is. Changes and recovery both end in this.
QList<Change> converge(Operation& operation, const Unfinished& what, const QString& title, bool planOnly = false);

} // namespace hpcdeck
