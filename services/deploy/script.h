#pragma once

#include "services/catalog/module.h"

#include <QMap>

// Deployment scripts: root modules with {PLACEHOLDERS} for the provisioner to fill.
namespace hpcdeck::deploy {

using Placeholders = QMap<QString, QString>;

// {HPC_SOURCE} for the module hpc.
QString sourcePlaceholder(const catalog::Module& module);

// A script that calls the module with these values, and publishes all its outputs.
QString scriptFor(const catalog::Module& module, const QJsonObject& values = {});

// Throws, with file and line, for a placeholder that is not known.
QString fillPlaceholders(const QString& script, const QString& file, const Placeholders& placeholders);

// Copies a script, or a folder of them, and fills it in.
void installScript(const QString& path, const QString& folder, const Placeholders& placeholders);

// The arguments of a module call that are plain values; `allPlain` tells whether it has any other.
QJsonObject plainArguments(const catalog::hcl::Block& call, bool* allPlain = nullptr);

} // namespace hpcdeck::deploy
