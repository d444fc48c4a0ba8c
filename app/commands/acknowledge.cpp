#include "app/commands/command.h"

#include "services/monitor/acknowledge.h"

namespace hpcdeck::commands {

void addAcknowledge(const Subcommand& root)
{
    const Subcommand command = root.add(
        "acknowledge", "Silence a known problem, so that it raises no alerts and `health` ignores it",
        "acknowledge lab drained n[01-02] --until 3d --note 'new fans on Friday'");
    const QString& name = command.cluster();
    const QString& kind = command.text("KIND", "The finding's kind, as `health --json` gives it");
    const QStringList& subjects = command.texts(
        "[SUBJECT]", "The nodes or other items to silence. By default, those that have the finding now");
    const QString& until =
        command.text("--until", "Such as 2027-03-01 18:00, or 3d. By default a week from now");
    const QString& note = command.text("--note", "A note for whoever sees the finding");
    const bool& clear = command.flag("--clear", "Remove the acknowledgement, for the given items or for all");
    command.asks().runs([&](Context& context) {
        if (clear) {
            monitor::withdrawAcknowledgement(name, kind, subjects, context.services());
            return Done;
        }
        Console::say(
            monitor::acknowledge({name, kind, subjects, until, note}, context.services(), context.console));
        return Done;
    });
}

} // namespace hpcdeck::commands
