#include "app/commands/command.h"

#include "services/core/text.h"
#include "services/deploy/entry_facts.h"
#include "services/kubernetes/components.h"
#include "services/monitor/entry_findings.h"

namespace hpcdeck::commands {

void addComponentLog(const Subcommand& root)
{
    const QString example = "component log lab web --lines 50";
    const Subcommand command =
        root.add("component", "Look at a component of a cluster in Kubernetes", example)
            .add("log", "Print the end of the log of each of its containers", example);
    const QString& name = command.cluster();
    const QString& component = command.text("COMPONENT", "One of `hpcdeck components`");
    const int& lines =
        command.number("--lines", "How many lines for each container; 200 by default", 1, 100'000);
    command.runs([&](Context& context) {
        Services& services = context.services();
        const kubernetes::Kubectl kubectl =
            deploy::kubectlFor(services.store.cluster(name), services, context.console);
        context.print(
            printableLines(kubernetes::logOf(component, lines > 0 ? lines : 200, kubectl)).toUtf8());
        return Done;
    });
}

void addSetupLog(const Subcommand& root)
{
    const Subcommand command =
        root.add("setup-log", "Print the end of the set-up log of a cluster that is still installing itself",
                 "setup-log lab");
    const QString& name = command.cluster();
    command.asks().runs([&](Context& context) {
        Services& services = context.services();
        context.print(
            printableLines(monitor::logOfSetUp(services.store.cluster(name), services, context.console))
                .toUtf8());
        return Done;
    });
}

} // namespace hpcdeck::commands
