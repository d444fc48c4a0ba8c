#include "app/commands/command.h"

#include "services/workflows/shell.h"

namespace hpcdeck::commands {

void addSsh(const Subcommand& root)
{
    const Subcommand command =
        root.add("ssh", "Open a shell, or run a command, with the credentials in Vault",
                 "ssh lab --admin -- sinfo -N");
    const QString& name = command.cluster();
    const bool& admin = command.flag("--admin", "Log in as the admin, instead of the first user");
    const QString& node = command.text(
        "--node", "Log in on this node, through the head. It uses the admin's login if the cluster has one");
    const bool& terminal = command.flag("-t,--tty", "Allocate a terminal even when a command is given");
    const QStringList& words = command.rest(
        "The command. As with ssh, its words are joined with spaces, and run by the remote shell");
    command.runs([&](Context& context) {
        const bool withTerminal = terminal || (words.isEmpty() && Console::hasTerminal());
        const cluster::Role role = admin ? cluster::Role::Admin : cluster::Role::Consumer;
        const workflows::ShellRequest request{name, role, node, words.join(' '), withTerminal};
        return workflows::openShell(request, context.services(), context.console);
    });
}

} // namespace hpcdeck::commands
