#include "app/commands/command.h"

#include "models/tables/alert_table.h"
#include "services/monitor/outbox.h"

namespace hpcdeck::commands {

void addAlert(const Subcommand& root)
{
    const Subcommand alert = root.add("alert", "Check where the watch's alerts go", "alert test");
    const Subcommand test =
        alert.add("test", "Send a test alert to the webhook and the command; exit 1 unless both accept it",
                  "alert test");
    test.reports().runs([](Context& context) {
        const QList<Finding> results = monitor::Outbox(context.services()).test(context.console);
        return context.print(results, {}) == Done ? Done : Failed;
    });

    const Subcommand history = alert.add("history", "List the last 200 alerts", "alert history");
    history.reports().runs([](Context& context) {
        context.print(tables::alertsTable(context.services().store));
        return Done;
    });
}

} // namespace hpcdeck::commands
