#include "app/commands/command.h"

#include "models/tables/record_tables.h"
#include "services/workflows/accounts.h"

namespace hpcdeck {
namespace {

SecretValues accountValues(const QString& provider, const QString& file, const QStringList& assignments)
{
    const QList<AccountField> fields = accountFields(provider);
    SecretValues values = file.isEmpty() ? SecretValues() : readAccountFile(provider, file);
    for (const QString& assignment : assignments) {
        const QString name = assignment.section('=', 0, 0);
        if (std::none_of(fields.begin(), fields.end(),
                         [&](const AccountField& field) { return field.variable == name && !field.secret; })) {
            throw Error::input("--set cannot give " + name.left(40) + '.',
                               "It takes OVH_ENDPOINT and OVH_PROJECT_ID: every user can see arguments.",
                               "Give secrets in a file with --from, or type them when asked.");
        }
        values[name] = Secret(assignment.section('=', 1));
    }
    if (file.isEmpty() && assignments.isEmpty() && Console::hasTerminal()) {
        Console::say("Nothing that you type is shown. An empty answer keeps what is there.");
        for (const AccountField& field : fields) {
            std::optional<Secret> typed = Console::readHidden(field.label + ':');
            if (!typed) {
                throw Error::cancelled();
            }
            values[field.variable] = std::move(*typed);
        }
    }
    return values;
}

} // namespace

void addAccount(const Subcommand& root)
{
    const Subcommand account =
        root.add("account", "Keep cloud accounts in Vault", "account add prod --from ~/.ovh.conf --set OVH_PROJECT_ID=0123abcd");

    account.add("list", "List them").reports().runs([](Context& context) {
        context.print(accountsTable(listAccounts(context.services().vault())));
        return Done;
    });

    const Subcommand add = account.add("add", "Add one, or change some of its fields");
    const QString& name = add.text("NAME", "Its name");
    const QString& provider = add.text("--provider", "ovh by default", "ovh");
    const QString& file = add.text("--from", "An .env file or an ovh.conf");
    const QStringList& assignments = add.texts("--set", "A field that is no secret, as NAME=VALUE");
    add.runs([&](Context& context) {
        Services& with = context.services();
        saveAccount(provider, name, accountValues(provider, file, assignments), with);
        Console::say("The account " + name + " is in " + with.vault().settings().title() + '.');
        return Done;
    });

    const Subcommand remove = account.add("remove", "Remove one that no cluster uses");
    const QString& unwanted = remove.text("NAME", "Its name");
    const QString& itsProvider = remove.text("--provider", "ovh by default", "ovh");
    remove.changes([&](Context& context) {
        retireAccount(itsProvider, unwanted, context.services(), context.console);
        return Done;
    });
}

} // namespace hpcdeck
