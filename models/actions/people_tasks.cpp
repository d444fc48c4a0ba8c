#include "models/actions/people_tasks.h"
#include "models/actions/launch.h"
#include "models/actions/slurm_tasks.h"
#include "services/core/text.h"
#include "services/credentials/handover.h"
#include "services/credentials/roster.h"
#include "services/slurm/policy/keys.h"
#include "services/workflows/people.h"

namespace hpcdeck::actions {
namespace {

FormField publicKeyField()
{
    return {.name = "key",
            .label = "Public SSH key",
            .help = "Paste it, or choose its .pub file. Leave it empty to give them a password.",
            .kind = FormField::Kind::File,
            .example = "ssh-ed25519 AAAA…"};
}

QString publicKeyInForm(const FormValues& values)
{
    const QString typed = values["key"];
    try {
        return typed.isEmpty() ? typed : credentials::publicKeyFrom(typed);
    } catch (const Error& error) {
        throw Error::input(error.summary(), {}, error.advice(), "key");
    }
}

FormImpact impactOfLogin(const FormValues& values)
{
    return {{publicKeyInForm(values).isEmpty()
                 ? "They log in with a generated password, which is kept in Vault."
                 : "They log in with that key, and have no password."}};
}

tasks::Task* changeUser(fleet::Fleet& fleet, const credentials::PersonRequest& request, const QString& doing,
                        const QString& done,
                        void (*workflow)(const credentials::PersonRequest&, Services&, Progress&))
{
    return operate(fleet, request.cluster, doing + ' ' + request.user,
                   [=](Services& services, Progress& progress) {
                       workflow(request, services, progress);
                       return Result{request.user + ' ' + done};
                   });
}

bool managesLoginsOf(fleet::Fleet& fleet, const QString& name)
{
    return workflows::managesLogins(fleet.summary(name).value_or(fleet::Summary()).cluster);
}

FormImpact impactOfRoster(const FormValues& values)
{
    QStringList names;
    try {
        std::ranges::transform(credentials::readRoster(typedPath(values["file"])), std::back_inserter(names),
                               &credentials::PersonRequest::user);
    } catch (const Error& error) {
        throw Error::input(error.summary(), error.why(), error.advice(), "file");
    }
    return {{"It adds " + counted(names.size(), "user") + ": " + names.mid(0, 10).join(", ") +
             (names.size() > 10 ? ", and more." : ".")}};
}

} // namespace

tasks::Task* addUser(fleet::Fleet& fleet, const QString& name)
{
    const bool hasLogins = managesLoginsOf(fleet, name);
    QList<FormField> fields{{.name = "user",
                             .label = "Login name",
                             .help = "Lower-case letters, digits, dots, hyphens and underscores.",
                             .example = "ada",
                             .required = true},
                            {.name = "account",
                             .label = "Slurm account",
                             .help = QString("It is added if Slurm does not have it.") +
                                     (hasLogins ? " Leave it empty for the account main." : ""),
                             .example = "physics",
                             .required = !hasLogins}};
    if (hasLogins) {
        fields.insert(1, publicKeyField());
    }
    const auto check = [hasLogins](const FormValues& values) {
        credentials::requireUserName(values["user"]);
        if (!values["account"].isEmpty()) {
            slurm::policyNameFrom(values["account"], "account", "account");
        }
        return hasLogins
                   ? impactOfLogin(values)
                   : FormImpact{
                         {"They are added to Slurm. Their login is made by the site, and not by hpcdeck."}};
    };
    return launchForm(fleet, name, {deploymentClaim(name)}, {.title = "Add a user", .form = {fields, check}},
                      [name, hasLogins](const Answer& filled, Services& services, Progress& progress) {
                          const QString user = filled.values["user"];
                          workflows::addPeople({{.cluster = name,
                                                 .user = user,
                                                 .publicKey = publicKeyInForm(filled.values),
                                                 .account = filled.values["account"]}},
                                               services, progress);
                          return Result{user + (hasLogins ? " can log in." : " is added to Slurm.")};
                      });
}

tasks::Task* importUsers(fleet::Fleet& fleet, const QString& name)
{
    QList<FormField> fields{
        {.name = "file",
         .label = "Roster",
         .help = "A CSV file with the headings name, key and account. Only name is required.",
         .kind = FormField::Kind::File,
         .example = "~/class.csv",
         .required = true}};
    if (managesLoginsOf(fleet, name)) {
        fields << FormField{.name = "folder",
                            .label = "Handovers go to",
                            .help = "Each person gets a file there that says how to log in, with no secret "
                                    "in it. Leave it empty for a new folder beside the roster.",
                            .kind = FormField::Kind::Folder};
    }
    return launchForm(
        fleet, name, {deploymentClaim(name)}, {.title = "Import users", .form = {fields, impactOfRoster}},
        [name](const Answer& filled, Services& services, Progress& progress) {
            const QString folder = filled.values["folder"];
            return Result{workflows::importPeople(
                {name, typedPath(filled.values["file"]), folder.isEmpty() ? folder : typedPath(folder)},
                services, progress)};
        });
}

tasks::Task* editLimitsOfUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return actOnFound(
        fleet, name, "Limits and share of " + user, {&slurm::associationActions(), "set"},
        [user](const slurm::Snapshot& now) { return workflows::associationsOf(user, now).first(1); });
}

tasks::Task* addUserToAccount(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    const FormField account{.name = "account",
                            .label = "Slurm account",
                            .help = "One that the Shares table lists.",
                            .example = "physics",
                            .required = true};
    const auto check = [user](const FormValues& values) {
        const QString chosen = slurm::policyNameFrom(values["account"], "account", "account");
        return FormImpact{{user + " can then submit jobs with --account=" + chosen + '.'}};
    };
    return actFromForm(fleet, name, {.title = "Add " + user + " to an account", .form = {{account}, check}},
                       [user](const FormValues& values) {
                           return workflows::ActionRequest{
                               &slurm::associationActions(), "add", {values["account"] + '/' + user}};
                       });
}

tasks::Task* renewUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return launchForm(
        fleet, name, {deploymentClaim(name)},
        {.title = "Renew the login of " + user, .form = {{publicKeyField()}, impactOfLogin}},
        [name, user](const Answer& filled, Services& services, Progress& progress) {
            credentials::renewPerson({name, user, publicKeyInForm(filled.values)}, services, progress);
            return Result{"The login of " + user + " is renewed."};
        });
}

tasks::Task* showHandover(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return launch(fleet, name, "Handing over", {}, [name, user](Services& services, Progress& progress) {
        const Cluster theirs = credentials::asSeenBy(user, services.store.cluster(name));
        progress.output(credentials::handoverOf(theirs, services).text().trimmed());
        return Result{"This is what " + user + " needs in order to log in."};
    });
}

tasks::Task* suspendUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return changeUser(fleet, {name, user}, "Suspending", "is suspended.", credentials::suspendPerson);
}

tasks::Task* resumeUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return changeUser(fleet, {name, user}, "Resuming", "can log in.", credentials::resumePerson);
}

tasks::Task* removeUser(fleet::Fleet& fleet, const QString& name, const QString& user)
{
    return changeUser(fleet, {name, user}, "Removing", "is removed. Their files and history are kept.",
                      workflows::removePerson);
}

} // namespace hpcdeck::actions
