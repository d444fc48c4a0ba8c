#include "app/commands/command.h"

#include "models/tables/record_tables.h"

namespace hpcdeck {
namespace {

// A catalog module, as hpc or hpc/ovh.
Module moduleAt(const QString& source, Services& with)
{
    return with.catalog.module(source.section('/', 0, 0), source.contains('/') ? source.section('/', 1) : "local");
}

} // namespace

void addModule(const Subcommand& root)
{
    const Subcommand module = root.add("module", "Look at a module's inputs", "module inputs hpc/ovh");

    const Subcommand inputs = module.add("inputs", "List them");
    const QString& source = inputs.text("SOURCE", "hpc/local or hpc/ovh");
    inputs.reports().runs([&](Context& context) {
        context.print(inputsTable(moduleAt(source, context.services()).inputs));
        return Done;
    });
}

} // namespace hpcdeck
