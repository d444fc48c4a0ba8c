#include "app/commands/command.h"

#include "services/slurm/host_list.h"
#include "services/workflows/act.h"
#include "services/workflows/change.h"

namespace hpcdeck {

int performAction(const Action& action, const QString& cluster, Context& context)
{
    Services& with = context.services();
    const Cluster stored = with.store.cluster(cluster);
    context.console.require(reviewOf(action, stored));
    Slurm slurm = connectTo(stored, with, context.console);
    act(action, stored, slurm, with, context.console);
    Console::say("Done.");
    return Done;
}

void addNode(const Subcommand& root)
{
    const Subcommand node =
        root.add("node", "Drain, down, resume, reboot or replace nodes", "node drain lab 'n[01-04]' --reason 'bad DIMM'");
    for (const auto& [verb, description] : {std::pair<QString, QString>{"drain", "Let their jobs end, and start no more"},
                                            {"down", "Take them out now, ending their jobs"},
                                            {"resume", "Put them back in service"},
                                            {"reboot", "Reboot them once they are idle"}}) {
        const Subcommand command = node.add(
            verb, description, QString("node %1 lab 'n[01-04]'").arg(verb) + (Action::needsReason(verb) ? " --reason 'bad DIMM'" : ""));
        const QString& name = command.cluster();
        const QString& hosts = command.text("HOSTLIST", "The nodes, such as n[01-04]");
        const QString& reason = command.text("--reason", "Why; drain and down need it");
        command.changes([&, verb = verb](Context& context) {
            return performAction(Action::onNodes(verb, expandHostList(hosts), reason), name, context);
        });
    }

    const Subcommand replace = node.add("replace", "Destroy a deployed node, and make it anew", "node replace lab simpl-compute-2");
    const QString& name = replace.cluster();
    const QString& host = replace.text("NODE", "The node");
    replace.changes([&](Context& context) {
        replaceNode(name, host, context.services(), context.console);
        Console::say(host + " is replaced.");
        return Done;
    });
}

} // namespace hpcdeck
