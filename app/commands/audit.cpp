#include "app/commands/command.h"

#include "services/monitor/audit.h"

namespace hpcdeck::commands {

void addAudit(const Subcommand& root)
{
    const Subcommand command = root.add(
        "audit",
        "List who can log in, and any accounts or keys that hpcdeck did not set up; exit 3 on a problem",
        "audit lab");
    const QString& name = command.cluster();
    command.reports().runs([&](Context& context) {
        Services& services = context.services();
        const QList<Finding> findings =
            monitor::audit(services.store.cluster(name), services, context.console);
        const int exitCode = context.print(findings, {});
        Console::say(monitor::verdictOfAudit(findings));
        return exitCode;
    });
}

} // namespace hpcdeck::commands
