#include "app/commands/command.h"

#include "models/tables/specs/people.h"
#include "services/core/files.h"
#include "services/credentials/people.h"

namespace hpcdeck::commands {
namespace {

using PersonWorkflow = void (*)(const credentials::PersonRequest&, Services&, Progress&);

void addUserVerb(const Subcommand& group, const QString& verb, const QString& summary,
                 PersonWorkflow workflow)
{
    static const QString noFile;
    static const bool no = false;
    const bool takesKey = verb == "add" || verb == "renew";
    const Subcommand command =
        group.add(verb, summary, "user " + verb + " lab ada" + (takesKey ? " --key ada.pub" : ""));
    const QString& name = command.cluster();
    const QString& user = command.text("USER", "Their login name");
    const QString& file =
        takesKey ? command.text("--key",
                                "The file of their public SSH key. Without it they get a password, in Vault")
                 : noFile;
    const bool& reusesHome =
        verb == "add" ? command.flag("--reuse-home", "This is the same person as the removed user of that "
                                                     "name: give them back their old home directory")
                      : no;
    command.reports().changes([&name, &user, &file, &reusesHome, workflow](Context& context) {
        Services& services = context.services();
        workflow({name, user, file.isEmpty() ? QString() : credentials::publicKeyFrom(file), reusesHome},
                 services, context.console);
        context.print(tables::peopleTable(services.store.cluster(name)));
        return Done;
    });
}

} // namespace

void addUser(const Subcommand& root)
{
    const Subcommand group =
        root.add("user", "Add, list, suspend or remove a cluster's users", "user add lab ada --key ada.pub");
    const Subcommand list = group.add("list", "List the users that were added", "user list lab --json");
    const QString& name = list.cluster();
    list.reports().runs([&](Context& context) {
        context.print(tables::peopleTable(context.services().store.cluster(name)));
        return Done;
    });
    addUserVerb(group, "add", "Give someone an account on every node, a home, and a login on the head",
                credentials::addPerson);
    addUserVerb(group, "renew", "Replace a user's SSH key or password", credentials::renewPerson);
    addUserVerb(group, "suspend", "End a user's sessions and block their login. Their jobs keep running",
                credentials::suspendPerson);
    addUserVerb(group, "resume", "Let a suspended user log in again", credentials::resumePerson);
    addUserVerb(group, "remove",
                "Remove a user and end their logins. It asks about their jobs, and keeps their files",
                credentials::removePerson);
}

} // namespace hpcdeck::commands
