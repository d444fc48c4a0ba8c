#include "app/commands/command.h"

#include "models/tables/record_tables.h"
#include "services/cloud/accounts.h"
#include "services/cloud/provider.h"
#include "services/workflows/accounts.h"

#include <QRegularExpression>

namespace hpcdeck::commands {
namespace {

// A new account that is given no login takes the one in the environment, if that is whole.
void completeFromEnvironment(vault::SecretValues& values, const cloud::Cloud& cloud)
{
    vault::SecretValues found;
    for (const cloud::AccountField& field : cloud.fields) {
        for (const QString& variable : QStringList(field.variable) + field.otherNames) {
            const QString value = qEnvironmentVariable(qPrintable(variable));
            if (!value.isEmpty() && variable.contains(QRegularExpression(cloud.variables))) {
                found.try_emplace(field.variable, QString(value));
            }
        }
    }
    if (cloud::lackedBy(found, cloud).isEmpty()) {
        Console::say("The login is taken from the environment.");
        values.merge(found);
    }
}

vault::SecretValues accountValues(const cloud::Cloud& cloud, const QString& name, const QString& file,
                                  const QStringList& assignments, vault::Vault& vault)
{
    vault::SecretValues values;
    QStringList plain;
    if (!file.isEmpty()) {
        values = cloud::readAccountFile(cloud.name, file, name);
    }
    for (const cloud::AccountField& field : cloud.fields) {
        if (!field.secret) {
            plain << field.variable;
        }
    }
    for (const QString& assignment : assignments) {
        const QString variable = assignment.section('=', 0, 0);
        if (!plain.contains(variable)) {
            throw Error::input(
                "--set cannot give " + variable.left(40) + '.',
                "--set takes only values that are not secret, because every user can see arguments: " +
                    plain.join(", ") + '.',
                "Give secrets in a file with --from, or type them when asked.");
        }
        values[variable] = Secret(assignment.section('=', 1));
    }

    const bool isNew = !vault.metadata(cloud::accountReference(cloud.name, name));
    if (isNew && file.isEmpty() && !cloud::lackedBy(values, cloud).isEmpty()) {
        completeFromEnvironment(values, cloud);
    }

    // An openrc, for one, leaves the password to be asked for.
    const bool asksAll = file.isEmpty() && values.empty();
    const QStringList lacked = file.isEmpty() ? QStringList() : cloud::lackedBy(values, cloud);
    if (!Console::hasTerminal() || (!asksAll && lacked.isEmpty())) {
        return values;
    }
    Console::say("What you type is not shown. Leave an answer empty to keep the current value.");
    for (const cloud::AccountField& field : cloud.fields) {
        if (asksAll || lacked.contains(field.variable)) {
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
        root.add("account", "Keep cloud accounts in Vault", "account add prod --from prod.env");

    const QString usual = cloud::cloudNames().first();
    const QString providerHelp = cloud::cloudNames().join(", ") + "; " + usual + " by default";

    account.add("list", "List the cloud accounts", "account list").reports().runs([](Context& context) {
        context.print(tables::accountsTable(cloud::listAccounts(context.services().vault())));
        return Done;
    });

    const Subcommand add = account.add("add", "Add a cloud account, or change some of its fields",
                                       "account add lab --provider openstack --from clouds.yaml");
    const QString& name = add.text("NAME", "Its name");
    const QString& provider = add.text("--provider", providerHelp, usual);
    const QString& file =
        add.text("--from", "Read the account from an .env file, or from the provider's own credentials file");
    const QStringList& assignments = add.texts("--set", "Set a field that is not secret, as NAME=VALUE");
    add.runs([&](Context& context) {
        Services& services = context.services();
        workflows::saveAccount(
            provider, name,
            accountValues(cloud::cloudCalled(provider), name, file, assignments, services.vault()), services);
        Console::say("The account " + name + " is in " + services.vault().settings().title() + '.');
        return Done;
    });

    const Subcommand remove = account.add("remove", "Remove a cloud account that no cluster uses",
                                          "account remove lab --provider openstack");
    const QString& unwanted = remove.text("NAME", "Its name");
    const QString& itsProvider = remove.text("--provider", providerHelp, usual);
    remove.changes([&](Context& context) {
        workflows::retireAccount(itsProvider, unwanted, context.services(), context.console);
        return Done;
    });
}

} // namespace hpcdeck::commands
