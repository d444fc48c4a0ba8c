#include "app/commands/command.h"

#include "models/tables/specs/people.h"
#include "services/core/files.h"
#include "services/credentials/people.h"
#include "services/workflows/people.h"

namespace hpcdeck::commands {
namespace {

using PersonWorkflow = void (*)(const credentials::PersonRequest&, Services&, Progress&);

void printLogins(const QString& name, Context& context)
{
    const Cluster cluster = context.services().store.cluster(name);
    if (workflows::managesLogins(cluster) || context.json) {
        context.print(tables::peopleTable(cluster));
    }
}

void addUserVerb(const Subcommand& group, const QString& verb, const QString& summary,
                 PersonWorkflow workflow)
{
    static const QString nothing;
    static const bool no = false;
    const bool takesKey = verb == "add" || verb == "renew";
    const Subcommand command =
        group.add(verb, summary, "user " + verb + " lab ada" + (takesKey ? " --key ada.pub" : ""));
    const QString& name = command.cluster();
    const QString& user = command.text("USER", "Their login name");
    const QString& file =
        takesKey ? command.text("--key",
                                "The file of their public SSH key. Without it they get a password, in Vault")
                 : nothing;
    const bool& reusesHome =
        verb == "add" ? command.flag("--reuse-home", "This is the same person as the removed user of that "
                                                     "name: give them back their old home directory")
                      : no;
    const QString& account =
        verb == "add" ? command.text("--account",
                                     "Their account in Slurm, which is added if it is new. By default main")
                      : nothing;
    command.reports().changes([&name, &user, &file, &reusesHome, &account, workflow](Context& context) {
        Services& services = context.services();
        workflow(
            {name, user, file.isEmpty() ? QString() : credentials::publicKeyFrom(file), reusesHome, account},
            services, context.console);
        printLogins(name, context);
        return Done;
    });
}

void addUserImport(const Subcommand& group)
{
    const Subcommand command =
        group.add("import", "Add the people of a roster in one step, and write a handover for each",
                  "user import lab class.csv");
    const QString& name = command.cluster();
    const QString& file =
        command.text("FILE", "A CSV file with the columns name, key and account. Only name is required");
    const QString& folder =
        command.text("--out", "The folder for the handovers. By default a new one beside the roster");
    command.reports().changes([&](Context& context) {
        const QString outcome =
            workflows::importPeople({name, file, folder}, context.services(), context.console);
        printLogins(name, context);
        Console::say(outcome);
        return Done;
    });
}

} // namespace

void addUser(const Subcommand& root)
{
    const Subcommand group = root.add("user", "Add, import, list, suspend or remove a cluster's users",
                                      "user add lab ada --key ada.pub");
    const Subcommand list = group.add("list", "List the users that were added", "user list lab --json");
    const QString& name = list.cluster();
    list.reports().runs([&](Context& context) {
        context.print(tables::peopleTable(context.services().store.cluster(name)));
        return Done;
    });
    addUserVerb(group, "add", "Give someone an account on every node, a home, and a login on the head",
                [](const credentials::PersonRequest& request, Services& services, Progress& progress) {
                    workflows::addPeople({request}, services, progress);
                });
    addUserImport(group);
    addUserVerb(group, "renew", "Replace a user's SSH key or password", credentials::renewPerson);
    addUserVerb(group, "suspend", "End a user's sessions and block their login. Their jobs keep running",
                credentials::suspendPerson);
    addUserVerb(group, "resume", "Let a suspended user log in again", credentials::resumePerson);
    addUserVerb(
        group, "remove",
        "Remove a user and end their logins. It asks about their jobs, and keeps their files and history",
        workflows::removePerson);
}

} // namespace hpcdeck::commands
