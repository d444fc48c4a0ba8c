#pragma once

#include "services/catalog/module.h"
#include "services/core/progress.h"

namespace hpcdeck::catalog {

// The values of a module's inputs, read as people write them, and written back.

// Has OpenTofu evaluate constant expressions. `source` names them in an error.
QJsonObject evaluate(const QList<hcl::Attribute>& attributes, const QString& source);

// Reads text typed for a string, number or bool. Text that does not fit stays text, for `checkValues` to
// report.
QJsonValue primitiveFromText(const Type& type, const QString& text);
// The same for any type: a structure is HCL or JSON.
QJsonValue valueFromText(const Type& type, const QString& text, const QString& source);
// Reads each NAME=VALUE, after the files, which are .tfvars or .tfvars.json. Only a file may hold a secret in
// clear, and a name that the module lacks, which gets a warning.
QJsonObject gatherValues(const Module& module, const QStringList& files, const QStringList& assignments,
                         Progress& progress);
// A .tfvars file, or a .tfvars.json one. It holds references, and no secret.
QByteArray valuesFileOf(const Module& module, const QJsonObject& values, bool asJson);

// The values over those that the entry supplies for a cluster of that name.
QJsonObject withSupplied(const Module& module, QJsonObject values, const QString& clusterName);

} // namespace hpcdeck::catalog
