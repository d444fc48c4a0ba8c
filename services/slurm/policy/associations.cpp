#include "services/core/text.h"
#include "services/slurm/policy/association_commands.h"
#include "services/slurm/policy/held_jobs.h"
#include "services/slurm/policy/share_shifts.h"
#include <QRegularExpression>

namespace hpcdeck::slurm {
namespace {

// A site that keeps the case of its users' names has them as they are typed.
QString associationFrom(const QString& typed, const Policy& policy)
{
    if (policy.associations.contains(typed)) {
        return typed;
    }
    const QStringList parts = typed.split('/');
    if (parts.size() > 3) {
        throw Error::input('"' + typed.left(60) + "\" is not an account or a user in one.", {},
                           "Write it like physics or physics/ada.", "name");
    }
    QStringList names;
    for (const QString& part : parts) {
        names << policyNameFrom(part, QStringList{"account", "user", "partition"}.at(names.size()), "name");
    }
    return names.join('/');
}

QString titleOfAssociation(const QString& name)
{
    return userOf(name).isEmpty() ? "account " + name
                                  : "user " + userOf(name) + " in account " + accountOf(name);
}

void requireAssociation(const QString& name, const Policy& policy)
{
    requireExisting(accountOf(name), policy.accounts(), "account");
    if (!policy.associations.contains(name)) {
        const QStringList others = policy.associationsOfUser(userOf(name));
        throw Error::input("Slurm has no association " + name + '.',
                           others.isEmpty() ? QString() : userOf(name) + " has " + others.join(", ") + '.',
                           "`hpcdeck assoc add NAME " + name + "` adds it.");
    }
}

QJsonObject fieldsForAssociation(const QString& name, const ActionValues& values, const Policy& policy)
{
    for (const PolicyKey& key : associationKeys()) {
        if (!values.value(key.inputName()).isEmpty() && !key.input().isFor(name)) {
            const bool isUser = !userOf(name).isEmpty();
            throw Error::input(
                key.name + " is a key of " +
                    (isUser ? "an account, and not of a user." : "a user, and not of an account."),
                {}, "Leave it out.", key.inputName());
        }
    }
    // A change of the list starts from what it inherits.
    QJsonObject now = policy.associations.value(name);
    const bool isNewAccount = now.isEmpty() && userOf(name).isEmpty();
    const QString parent = values.value("parent").isEmpty() ? "root" : values["parent"].trimmed().toLower();
    now["QOS"] = policy.qosOf(isNewAccount ? parent : name).join(',');
    return fieldsTyped(associationKeys(), values, now);
}

void requireSoundParent(const QString& account, const QString& parent, const Policy& policy)
{
    requireExisting(parent, policy.accounts(), "account", "parent");
    // Older releases of Slurm take this, and move the other account up without a word.
    if (const QStringList chain = policy.chainOf(parent); chain.contains(account)) {
        throw Error::input("That would make a cycle: " + account + " would be below itself.",
                           parent == account ? QString() : parent + " is below " + account + '.',
                           "Choose a parent that is not below it, or move that one first.", "parent");
    }
}

// `after` has the edit applied.
void requireSoundEdit(const Restoration& edit, const Policy& policy, const Policy& after)
{
    requireKnownValues(edit.wanted, associationKeys(), policy);
    if (const QJsonValue parent = edit.wanted["Parent"]; parent.isString()) {
        requireSoundParent(edit.target, parent.toString(), policy);
    }
    const QString user = userOf(edit.target);
    if (const QString usual = edit.wanted["DefaultAccount"].toString(); !usual.isEmpty()) {
        const auto isThere = [&](const QString& own) { return accountOf(own) == usual; };
        if (std::ranges::none_of(after.associationsOfUser(user), isThere)) {
            throw Error::input(user + " is not in the account " + usual + '.',
                               "A default account must be one of the user's own.",
                               "Add " + usual + '/' + user + " first.", "default_account");
        }
    }
}

// Otherwise Slurm refuses each of its jobs that names no QOS.
void requireUsableDefaultQos(const Restoration& edit, const Policy& after)
{
    const QStringList allowed = after.qosOf(edit.target);
    const QString named =
        after.associations.value(after.sourceOf(edit.target, "DefaultQOS")).value("DefaultQOS").toString();
    const QString usual = named.isEmpty() ? (allowed.size() == 1 ? allowed.first() : "normal") : named;
    if ((edit.wanted.contains("QOS") || edit.wanted.contains("DefaultQOS")) && !allowed.contains(usual)) {
        throw Error::input("The default QOS " + usual + " would not be allowed for " + edit.target + '.',
                           "Slurm would refuse each job that names no QOS.",
                           "Add it to QOS, or give DefaultQOS one of: " + allowed.join(", ") + '.', "qos");
    }
}

void requireRemovable(const QString& name, const Edits& edits, const Policy& policy,
                      const QList<PolicyJob>& queue)
{
    if (name == u"root" || name == u"root/root") {
        throw Error::input("Slurm needs " + name + '.', {}, "Choose another.");
    }
    const States left = statesAfter(edits, policy.associations);
    QStringList below;
    for (auto it = left.begin(); it != left.end(); ++it) {
        if (it->value("Parent") == name || accountOf(it.key()) == name) {
            below << it.key();
        }
    }
    below.sort();
    if (!below.isEmpty()) {
        throw Error::input("The account " + name + " has sub-accounts: " + below.mid(0, 10).join(", ") + '.',
                           {}, "Remove them first, or give them another parent.");
    }
    QList<PolicyJob> jobs = queue;
    jobs.removeIf([&](const PolicyJob& job) { return !policy.chainOf(job.association).contains(name); });
    if (!jobs.isEmpty()) {
        throw Error::input(
            capitalised(titleOfAssociation(name)) + " has " + counted(jobs.size(), "job") + ": " +
                briefJobList(jobs) + '.',
            {}, "Wait until they have ended, or cancel them. MaxSubmitJobs=0 stops new ones meanwhile.");
    }
}

Policy policyAfter(const Edits& edits, Policy policy)
{
    policy.associations = statesAfter(edits, policy.associations);
    return policy;
}

Action associationAction(const QString& title, const Edits& edits, const ActionValues& values,
                         const Policy& policy, const Snapshot& now)
{
    Action action = policyAction(title, associationActions(), edits, associationKeys(), values, policy);
    if (!policy.hasAccounting) {
        return action;
    }
    const Policy after = policyAfter(edits, policy);
    for (const Restoration& edit : edits) {
        requireSoundEdit(edit, policy, after);
        requireUsableDefaultQos(edit, after);
    }
    action.commands = associationCommands(edits, policy);
    describeHeldJobs(action, edits.first(), false, policy, now);
    action.notes << describeShareShifts(edits, policy);
    return action;
}

// What a new association sets of its user's own record is also a change of those that they have, for an undo.
Edits editsOfRecord(const QString& user, const QJsonObject& wanted, const Policy& policy)
{
    const QString present = user.isEmpty() ? QString() : policy.defaultAssociationOf(user);
    QJsonObject fields;
    for (const PolicyKey& key : associationKeys()) {
        if (key.isOfRecord && wanted.contains(key.name)) {
            fields[key.name] = wanted[key.name];
        }
    }
    return present.isEmpty() || fields.isEmpty() ? Edits()
                                                 : Edits{{present, policy.associations[present], fields}};
}

// Several are users, whose accounts are added with them.
Action addAssociations(const QStringList& targets, const ActionValues& values, const Snapshot& now)
{
    const Policy policy = policyIn(now).value_or(Policy());
    QStringList names;
    for (const QString& target : targets) {
        const QString name = names.emplace_back(associationFrom(target, policy));
        if (policy.associations.contains(name)) {
            throw Error::input("Slurm has the " + titleOfAssociation(name) + " already.", {},
                               "`hpcdeck assoc set` changes it.", "name");
        }
    }
    if (names.size() > 1) {
        const Edits edits = editsToEnrol(names, policy);
        return associationAction("Add " + counted(edits.size(), "association"), edits, {}, policy, now);
    }
    const QString& name = names.first();
    if (policy.hasAccounting && !userOf(name).isEmpty()) {
        requireExisting(accountOf(name), policy.accounts(), "account", "name");
    }
    QJsonObject wanted{{"exists", true}};
    if (userOf(name).isEmpty()) {
        wanted["Parent"] = "root";
    }
    wanted =
        statesAfter({{name, {}, fieldsForAssociation(name, values, policy)}}, {{name, wanted}}).value(name);
    const QString title = userOf(name).isEmpty() ? "Add account " + name
                                                 : "Add " + userOf(name) + " to account " + accountOf(name);
    return associationAction(title, Edits{{name, {}, wanted}} + editsOfRecord(userOf(name), wanted, policy),
                             values, policy, now);
}

Action editAssociation(const QStringList& targets, const ActionValues& values, const Snapshot& now)
{
    const Policy policy = policyIn(now).value_or(Policy());
    const QString name = associationFrom(targets.first(), policy);
    if (std::ranges::all_of(values, &QString::isEmpty)) {
        throw Error::input("That changes nothing.", {},
                           "Give a key and its value, such as MaxJobs=4 or Fairshare=10.");
    }
    const Restoration edit{name, policy.associations.value(name), fieldsForAssociation(name, values, policy)};
    if (policy.hasAccounting) {
        requireAssociation(name, policy);
    }
    Action action = associationAction("Change " + titleOfAssociation(name), {edit}, values, policy, now);
    if (edit.wanted.contains("QOS") && edit.now["QOS"].toString().contains(QRegularExpression(R"(\A[+-])"))) {
        action.irreversible =
            "its list of QOS was kept as changes to its parent's, and becomes a list of its own";
    }
    return action;
}

Action removeAssociations(const QStringList& targets, const ActionValues& /*values*/, const Snapshot& now)
{
    const Policy policy = policyIn(now).value_or(Policy());
    QStringList names;
    for (const QString& target : targets) {
        const QString name = names.emplace_back(associationFrom(target, policy));
        if (policy.hasAccounting) {
            requireAssociation(name, policy);
        }
        QStringList within = policy.associations.keys();
        within.removeIf([&](const QString& other) { return !other.startsWith(name + '/'); });
        within.sort();
        names << within;
    }
    names.removeDuplicates();
    Edits edits;
    for (const QString& name : std::as_const(names)) {
        edits << removalOf(name, policy.associations);
    }
    const QList<PolicyJob> queue = policyJobsIn(now, policy);
    for (const QString& target : targets) {
        requireRemovable(associationFrom(target, policy), edits, policy, queue);
    }

    const QString first = names.first();
    const QString title = targets.size() > 1 ? "Remove " + counted(names.size(), "association")
                          : userOf(first).isEmpty()
                              ? "Remove account " + first
                              : "Remove " + userOf(first) + " from account " + accountOf(first);
    Action action = associationAction(title, edits, {}, policy, now);
    const QMap<QString, QString> defaults = newDefaultAccounts(edits, policy);
    for (const QString& user : defaults.keys().mid(0, 10)) {
        action.notes << "The default account of " + user + " becomes " + defaults[user] + '.';
    }
    const Policy after = policyAfter(edits, policy);
    QStringList homeless;
    std::ranges::transform(names, std::back_inserter(homeless), userOf);
    homeless.removeDuplicates();
    homeless.removeIf(
        [&](const QString& user) { return user.isEmpty() || !after.associationsOfUser(user).isEmpty(); });
    if (!homeless.isEmpty()) {
        action.effect.warnings
            << counted(homeless.size(), "user") +
                   " would be left in no account, and could submit no job where limits are enforced: " +
                   homeless.mid(0, 20).join(", ") + '.';
    }
    action.notes << "The jobs that have ended stay in the history.";
    return action;
}

States readAssociations(Slurm& slurm, const QStringList& /*names*/)
{
    return readPolicy(slurm).associations;
}

QList<QStringList> restoreAssociations(QList<Restoration>& edits, Slurm& slurm)
{
    Progress toItsEnd;
    const SharedSnapshot now = slurm.snapshot(toItsEnd, queriesForPolicy());
    const Policy policy = policyIn(*now).value_or(Policy());
    const Policy after = policyAfter(edits, policy);
    const QList<PolicyJob> queue = policyJobsIn(*now, policy);
    // Any of these would leave it half restored.
    for (const Restoration& edit : std::as_const(edits)) {
        if (removes(edit)) {
            requireRemovable(edit.target, edits, policy, queue);
        } else {
            requireExisting(accountOf(edit.target), after.accounts(), "account");
            requireSoundEdit(edit, policy, after);
        }
    }
    return associationCommands(edits, policy);
}

} // namespace

const ActionSet& associationActions()
{
    const auto current = [](const QString& target, const Snapshot& now) {
        const Policy policy = policyIn(now).value_or(Policy());
        return valuesOf(policy.associations.value(associationFrom(target, policy)), associationKeys());
    };
    static const ActionSet set{
        .noun = "assoc",
        .summary = "Add, change or remove a Slurm account, or a user in one",
        .targets = ActionSet::Targets::One,
        .argument = "ACCOUNT[/USER]",
        .argumentHelp = "An account, or a user in that account",
        .argumentExample = "physics",
        .actions = {{.verb = "add",
                     .summary = "Add an account, or add a user to an account",
                     .key = "a",
                     .inputs = inputsOf(associationKeys()),
                     .make = addAssociations,
                     .takesAssignments = true,
                     .makesTarget = true},
                    {.verb = "set",
                     .summary = "Change the share or the limits of an account, or of a user in one",
                     .key = "E",
                     .inputs = inputsOf(associationKeys()),
                     .make = editAssociation,
                     .takesAssignments = true,
                     .current = current},
                    {.verb = "remove",
                     .summary = "Remove an account, or a user from an account. Their history is kept",
                     .key = "D",
                     .make = removeAssociations}},
        .read = readAssociations,
        .restore = restoreAssociations,
        .word = "association",
        .nameHelp = "An account such as physics, or a user in one such as physics/ada",
        .needs = queriesForPolicy(),
    };
    return set;
}

} // namespace hpcdeck::slurm
