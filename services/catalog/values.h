#pragma once

#include "services/catalog/module.h"
#include "services/core/progress.h"

// The values of a module's inputs: reading them as people write them, and having OpenTofu check them.
namespace hpcdeck {

struct Problem {
    QString input;
    QString message;
};

// Reads text typed for an input, by its type. Text that does not fit stays text, for `checkValues` to report.
QJsonValue valueFromText(const Input& input, const QString& text);
// Reads each NAME=VALUE, after the files, which are .tfvars or .tfvars.json.
QJsonObject gatherValues(const Module& module, const QStringList& files, const QStringList& assignments);

// Runs the module's own types and rules. It needs no provider or account. Unless `complete`, required inputs may be missing.
QList<Problem> checkValues(const Module& module, const QJsonObject& values, const Progress& progress = {}, bool complete = true);
// Throws the problems as one error, on the first one's field.
void requireValidValues(const Module& module, const QJsonObject& values, const Progress& progress, bool complete = true);

} // namespace hpcdeck
