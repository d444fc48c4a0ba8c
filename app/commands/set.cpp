#include "app/commands/command.h"

#include "models/tables/record_tables.h"

namespace hpcdeck::commands {

void addSet(const Subcommand& root)
{
    const Subcommand command = root.add("set", "List or change settings, in general or for one cluster",
                                        "set --cluster lab max_age_days 30");
    const QString& cluster = command.text("--cluster", "List or change this cluster's settings");
    const QStringList& words =
        command.texts("[SETTING]", "A setting and its new value; '' restores the default");
    command.reports().runs([&](Context& context) {
        Services& with = context.services();
        if (words.size() > 2) {
            throw Error::input("That is more than a setting and its value.", {},
                               "Put a value with blanks in quotes.");
        }
        if (words.size() == 2) {
            store::changeSetting(with, cluster, words[0], words[1]);
        } else if (words.value(0).contains('=')) {
            store::changeSetting(with, cluster, words[0].section('=', 0, 0), words[0].section('=', 1));
        } else {
            context.print(tables::settingsTable(store::settingsOf(with.store, cluster)), words.value(0));
        }
        return Done;
    });
}

} // namespace hpcdeck::commands
