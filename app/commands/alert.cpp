#include "app/commands/command.h"

#include "services/monitor/outbox.h"

namespace hpcdeck::commands {

void addAlert(const Subcommand& root)
{
    const Subcommand alert = root.add("alert", "Check where the watch's alerts go", "alert test");
    const Subcommand test =
        alert.add("test", "Send a test alert to the webhook and the command; exit 1 unless each takes it",
                  "alert test");
    test.reports().runs([](Context& context) {
        const QList<Finding> results = monitor::Outbox(context.services()).test(context.console);
        return context.print(results, {}) == Done ? Done : Failed;
    });
}

} // namespace hpcdeck::commands
