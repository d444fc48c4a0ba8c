#include "app/commands/command.h"

#include "app/commands/input_flags.h"
#include "models/tables/record_tables.h"
#include "services/catalog/catalog.h"
#include "services/core/text.h"
#include "services/workflows/homes.h"

namespace hpcdeck::commands {

void addCreate(const Subcommand& root)
{
    const Subcommand command =
        root.add("create", "Create a cluster", "create lab --provider local --var compute_node_count=3");
    const QString& name = command.text("NAME", "The name to give it");
    const QString& provider = command.text("--provider", "Where the built-in hpc module runs: " +
                                                             catalog::hpcProviders().join(" or "));
    const QString& module = command.text(
        "--module",
        "The module to deploy: a name from the catalog, a folder or a git URL. The default is hpc", "hpc");
    const QString& preset = command.text("--preset", "Start from one of the module's presets");
    const QString& script = command.text("--script", "A deployment script, or a folder with one");
    const QString& account = command.text("--account", "The cloud account");
    const QString& requester = command.text(
        "--requester", "Who the cluster is for. This becomes part of its credentials' path in Vault");
    const QString& homeFrom =
        command.text("--home-from", "Reuse the /home volume and the inputs of this destroyed cluster");
    const InputFlags inputs(command);
    const bool& planOnly = command.flag("--plan-only", "Print the plan, and change nothing");

    const auto body = [&, inputs](Context& context) {
        Services& services = context.services();
        services.store.requireFreeName(name);
        const deploy::KeptHome home = homeFrom.isEmpty()
                                          ? deploy::KeptHome()
                                          : deploy::keptHomeCalled(homeFrom, services, context.console);
        const QString place = provider.isEmpty() ? home.provider : provider;
        if (place.isEmpty() && module == "hpc") {
            throw Error::input("A provider is needed.", {},
                               "Add --provider " + catalog::hpcProviders().join(" or --provider ") +
                                   ", or name another --module.");
        }
        const catalog::Module chosen = catalog::module(module, place, context.console);
        const QJsonObject given = inputs.gather(chosen, context.console, preset);
        workflows::CreateRequest request{name,      provider, module,   script,          account,
                                         requester, given,    planOnly, inputs.notSecret};
        if (!homeFrom.isEmpty()) {
            request = workflows::requestOnHome(request, home, services);
        }
        const QList<Change> plan = workflows::create(request, chosen, services, context.console);
        if (planOnly) {
            context.print(tables::changesTable(plan));
            return Done;
        }
        Console::say(workflows::createdNote(services.store.cluster(name)) + ", after " +
                     duration(context.console.elapsedSeconds()) + '.');
        context.print(describeCluster(services.store.cluster(name), false));
        return Done;
    };
    command.reports(false).changes(body, &planOnly);
}

} // namespace hpcdeck::commands
