#include "app/commands/command.h"

#include "services/workflows/watch.h"
#include "services/workflows/watch_service.h"

namespace hpcdeck::commands {
namespace {

// Lines without the indent of a step's output, as a journal wants them.
class WatchLog : public Progress {
public:
    explicit WatchLog(const Console& console) : m_console(console) {}

    void output(const QString& lines) override { Console::say(lines); }
    bool cancelled() const override { return m_console.cancelled(); }

private:
    const Console& m_console;
};

} // namespace

void addWatch(const Subcommand& root)
{
    const Subcommand command = root.add(
        "watch", "Watch every cluster with no display: keep the history, renew what is due, and send alerts",
        "watch --once");
    const bool& once = command.flag("--once", "Check once and exit; exit 1 if an alert could not be sent");
    const int& interval =
        command.seconds("--interval", "The time between two checks of a cluster; 60s by default", 2, 3600);
    const bool& installs = command.flag("--install", "Install and start the watch as a systemd user service");
    const bool& uninstalls = command.flag("--uninstall", "Stop and disable that service");
    command.runs([&](Context& context) {
        if (installs || uninstalls) {
            (installs ? workflows::turnWatchServiceOn : workflows::turnWatchServiceOff)(context.console);
            Console::say(installs ? "The watch runs as a service." : "The watch service is off.");
            return Done;
        }
        Console::catchSignals();
        WatchLog log(context.console);
        workflows::WatchRequest request{once};
        if (interval > 0) {
            request.interval = std::chrono::seconds(interval);
        }
        return workflows::watch(request, context.services(), log) ? Done : Failed;
    });
}

} // namespace hpcdeck::commands
