#include "app/commands/input_flags.h"

#include "services/catalog/values.h"
#include "services/core/text.h"

namespace hpcdeck::commands {

InputFlags::InputFlags(const Subcommand& command)
    : assignments(command.texts("--var", "An input, as NAME=VALUE; a secret as NAME=vault:PATH#KEY")),
      files(command.texts("--var-file", "A .tfvars or .tfvars.json file of inputs")),
      notSecret(command.texts(
          "--not-secret",
          "Treat this input, or this part of one, as no secret although its name looks like one"))
{
}

QJsonObject InputFlags::gather(catalog::Module module, Progress& progress, const QString& preset) const
{
    const QJsonObject presets = module.presets;
    if (!preset.isEmpty() && !presets.contains(preset)) {
        throw Error::input("The module has no preset \"" + preset + "\".", {},
                           presets.isEmpty() ? "Leave --preset out."
                                             : "It has: " + presets.keys().join(", ") + '.');
    }
    module.notSecret << notSecret;
    QJsonObject values = presets[preset].toObject();
    const QJsonObject given = catalog::gatherValues(module, files, assignments, progress);
    for (const QString& name : given.keys()) {
        values[name] = given[name];
    }
    return values;
}

} // namespace hpcdeck::commands
