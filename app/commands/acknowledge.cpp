#include "app/commands/command.h"

#include "services/core/moment.h"
#include "services/monitor/acknowledge.h"

namespace hpcdeck::commands {

void addAcknowledge(const Subcommand& root)
{
    const Subcommand command = root.add(
        "acknowledge", "Keep one kind of finding from counting as a problem, and from raising alerts",
        "acknowledge lab drained --until 3d --note 'new fans on Friday'");
    const QString& name = command.cluster();
    const QString& kind = command.text("KIND", "The finding's kind, as `health --json` gives it");
    const QString& until =
        command.text("--until", "Such as 2027-03-01 18:00, or 3d. By default a week from now");
    const QString& note = command.text("--note", "Why, for whoever sees the finding");
    const bool& clear = command.flag("--clear", "End the acknowledgement now");
    command.asks().runs([&](Context& context) {
        if (clear) {
            monitor::withdrawAcknowledgement(name, kind, context.services());
            return Done;
        }
        const QDateTime end = monitor::acknowledge({name, kind, until, note}, context.services());
        Console::say("Findings of the kind " + kind + " on " + name + " are acknowledged until " +
                     zonedTime(end) + '.');
        return Done;
    });
}

} // namespace hpcdeck::commands
