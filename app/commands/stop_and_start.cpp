#include "app/commands/command.h"

#include "services/workflows/power.h"

namespace hpcdeck::commands {

void addStopAndStart(const Subcommand& root)
{
    const Subcommand stop =
        root.add("stop", "Stop a cluster's nodes, and keep /home and the queue", "stop lab");
    const QString& running = stop.cluster();
    const QString& busyNodes = stop.busyNodes();
    stop.changes([&](Context& context) {
        workflows::stop(running, busyNodes, context.services(), context.console);
        Console::say(running + " is stopped. `hpcdeck start " + running + "` starts it again.");
        return Done;
    });

    const Subcommand start = root.add("start", "Start a cluster that is stopped", "start lab");
    const QString& stopped = start.cluster();
    start.changes([&](Context& context) {
        workflows::start(stopped, context.services(), context.console);
        Console::say(stopped + " is ready.");
        return Done;
    });
}

} // namespace hpcdeck::commands
