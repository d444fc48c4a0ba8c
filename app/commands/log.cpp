#include "app/commands/command.h"

#include "models/tables/record_tables.h"

namespace hpcdeck::commands {

void addLog(const Subcommand& root)
{
    const Subcommand command =
        root.add("log", "Show what was done, by whom, and how it ended; the newest first", "log lab");
    const QString& name =
        command.text("[NAME]", "Show only this cluster's entries, even if it no longer exists");
    const QStringList& filter =
        command.texts("--filter", "Show only the entries that match, such as state:failed or user:NAME");
    const int& limit =
        command.number("-n,--limit", "Show at most this many entries; the default is 1,000", 1, 1'000'000);
    command.reports().runs([&](Context& context) {
        const QList<store::JournalEntry> entries =
            context.services().journal.entries(name, limit > 0 ? limit : 1000);
        if (entries.isEmpty() && !name.isEmpty()) {
            context.services().store.cluster(name);
        }
        context.print(tables::journalTable(entries, name.isEmpty()), filter.join(' '));
        return Done;
    });
}

} // namespace hpcdeck::commands
