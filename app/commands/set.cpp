#include "app/commands/command.h"

#include "models/tables/record_tables.h"
#include "services/backup/standing.h"
#include "services/core/files.h"
#include "services/monitor/outbox.h"

namespace hpcdeck::commands {

namespace {

Secret readWebhookUrl(const QStringList& words)
{
    const QString given = words.size() == 2 ? words[1] : words[0].section('=', 1);
    if (!given.isEmpty() && given != "-") {
        throw Error::input("A webhook's URL is a secret, and other users can see a command's arguments.", {},
                           "Run `hpcdeck set alert_url` alone, and type or pipe it in. That URL is now in "
                           "your shell history: create a new webhook.");
    }
    if (given.isEmpty() && words.join(' ') != "alert_url") {
        return {};
    }
    std::optional<Secret> url;
    if (Console::hasTerminal()) {
        url = Console::readHidden("The webhook's URL:");
    } else {
        url = Secret(readText("/dev/stdin", 4096));
    }
    if (!url || url->reveal().trimmed().isEmpty()) {
        throw Error::input("No URL was given.", {},
                           "Type or pipe it in. `hpcdeck set alert_url ''` removes the webhook.");
    }
    return std::move(*url);
}

} // namespace

void addSet(const Subcommand& root)
{
    const Subcommand command = root.add("set", "List or change settings, in general or for one cluster",
                                        "set --cluster lab max_age_days 30");
    const QString& cluster = command.text("--cluster", "List or change this cluster's settings");
    const QStringList& words =
        command.texts("[SETTING]", "A setting and its new value; '' restores the default");
    command.reports().runs([&](Context& context) {
        Services& services = context.services();
        if (words.size() > 2) {
            throw Error::input("There are too many arguments: give one setting and one value.", {},
                               "If the value contains spaces, put it in quotes.");
        }
        if (words.value(0).section('=', 0, 0) == "alert_url") {
            monitor::Outbox::setWebhook(readWebhookUrl(words), services);
            if (monitor::Outbox(services).hasWebhook()) {
                Console::say("The webhook is saved. Run `hpcdeck alert test` to check that it works.");
            }
        } else if (words.size() == 2) {
            store::changeSetting(services, cluster, words[0], words[1]);
        } else if (words.value(0).contains('=')) {
            store::changeSetting(services, cluster, words[0].section('=', 0, 0), words[0].section('=', 1));
        } else {
            context.print(tables::settingsTable(store::settingsOf(services.store, cluster)), words.value(0));
            return Done;
        }
        backup::refresh(services, context.console);
        return Done;
    });
}

} // namespace hpcdeck::commands
