#pragma once

#include "services/catalog/module.h"
#include "services/core/progress.h"

namespace hpcdeck::catalog {

// Has OpenTofu run a module's own types and rules on values. It needs no provider or account, and runs
// nothing else of the module.

struct Problem {
    QString input;
    QString message;
    Path path; // As deep into the input as the message tells.
    bool missing = false;
};

struct CheckOptions {
    bool complete = true; // Else required inputs may be missing.
    // Reads the secret behind a reference. Without it, an input that holds one is not checked.
    std::function<Secret(const QString& reference)> resolve;
};

// No message holds a secret. A rule that needs a resource or another module's output is left for the plan.
QList<Problem> checkValues(const Module& module, const QJsonObject& values, const Progress& progress = {},
                           const CheckOptions& options = {});
// Throws the problems as one error, on the first one's field.
void requireValidValues(const Module& module, const QJsonObject& values, const Progress& progress,
                        const CheckOptions& options = {});

} // namespace hpcdeck::catalog
