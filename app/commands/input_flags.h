#pragma once

#include "app/commands/command.h"
#include "services/catalog/module.h"

namespace hpcdeck::commands {

// The flags that give a module's inputs.
struct InputFlags {
    explicit InputFlags(const Subcommand& command);

    // The preset's values, then the files', then those of --var.
    QJsonObject gather(catalog::Module module, Progress& progress, const QString& preset = {}) const;

    const QStringList& assignments;
    const QStringList& files;
    const QStringList& notSecret;
};

} // namespace hpcdeck::commands
