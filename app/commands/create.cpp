#include "app/commands/command.h"

#include "models/tables/record_tables.h"
#include "services/catalog/values.h"
#include "services/core/text.h"
#include "services/workflows/create.h"

namespace hpcdeck {

void addCreate(const Subcommand& root)
{
    const Subcommand command = root.add("create", "Create a cluster", "create lab --provider local --var compute_node_count=3");
    const QString& name = command.text("NAME", "A name for it");
    const QString& provider = command.text("--provider", "local or ovh");
    const QString& module = command.text("--module", "The catalog's module; hpc by default", "hpc");
    const QString& script = command.text("--script", "A deployment script, or a folder with one");
    const QString& account = command.text("--account", "The cloud account");
    const QString& requester = command.text("--requester", "Whose cluster it is, in the Vault path of its credentials");
    const QStringList& values = command.texts("--var", "An input, as NAME=VALUE");
    const QStringList& files = command.texts("--var-file", "A .tfvars or .tfvars.json file of inputs");
    const bool& planOnly = command.flag("--plan-only", "Print the plan, and change nothing");

    const auto body = [&](Context& context) {
        Services& with = context.services();
        with.store.requireFreeName(name);
        if (provider.isEmpty()) {
            throw Error::input("A provider is needed.", {}, "Add --provider local, or --provider ovh.");
        }
        const QJsonObject given = gatherValues(with.catalog.module(module, provider), files, values);
        const QList<Change> plan = create({name, provider, module, script, account, requester, given, planOnly}, with, context.console);
        if (planOnly) {
            context.print(changesTable(plan));
            return Done;
        }
        Console::say(name + " is ready, after " + duration(context.console.elapsedSeconds()) + '.');
        context.print(describeCluster(with.store.cluster(name), false));
        return Done;
    };
    command.reports(false).changes(body, &planOnly);
}

} // namespace hpcdeck
