#include "services/core/text.h"
#include "services/slurm/policy/held_jobs.h"

namespace hpcdeck::slurm {
namespace {

QList<QStringList> qosCommands(const Edits& edits)
{
    QList<QStringList> commands;
    for (const Restoration& edit : edits) {
        const QString name = "name=" + edit.target;
        const QStringList assignments = assignmentsOf(edit.wanted, qosKeys());
        if (removes(edit)) {
            commands << QStringList{"sacctmgr", "-i", "delete", "qos", "where", name};
        } else if (adds(edit)) {
            commands << QStringList{"sacctmgr", "-i", "add", "qos", name} + assignments;
        } else if (!assignments.isEmpty()) {
            commands << QStringList{"sacctmgr", "-i", "modify", "qos", "where", name, "set"} + assignments;
        }
    }
    return commands;
}

// sacctmgr would drop it from every list that names it, and an undo could not put it back there.
void requireUnusedQos(const QString& name, const Policy& policy)
{
    QStringList users;
    for (const States& states : {policy.associations, policy.qos}) {
        for (auto it = states.begin(); it != states.end(); ++it) {
            const QString lists = QStringList{it->value("QOS").toString(), it->value("DefaultQOS").toString(),
                                              it->value("Preempt").toString()}
                                      .join(',');
            const QStringList named = lists.split(',');
            if (named.contains(name) || named.contains('+' + name) || named.contains('-' + name)) {
                users << it.key();
            }
        }
    }
    users.sort();
    if (!users.isEmpty()) {
        throw Error::input(
            "The QOS " + name + " is in use.", "These name it: " + users.mid(0, 10).join(", ") + '.',
            "Take it out of their lists first, with `hpcdeck assoc set NAME ACCOUNT QOS=-" + name + "`.");
    }
    const qsizetype jobs = std::ranges::count(policy.jobs, name, &Policy::QueuedJob::qos);
    if (jobs > 0) {
        throw Error::input("The QOS " + name + " has " + counted(jobs, "job") + '.', {},
                           "Wait until they have ended, or cancel them.");
    }
}

Action qosAction(const QString& verb, const Restoration& edit, const ActionValues& values,
                 const Policy& policy)
{
    Action action =
        policyAction(verb + " QOS " + edit.target, qosActions(), {edit}, qosKeys(), values, policy);
    action.commands = qosCommands({edit});
    if (policy.sharesDatabase) {
        action.effect.warnings
            << "A QOS belongs to every cluster of the accounting database, and this database has several.";
    }
    return action;
}

Action changeQos(bool isNew, const QStringList& targets, const ActionValues& values, const Snapshot& now)
{
    const Policy policy = policyIn(now).value_or(Policy());
    const QString name = policyNameFrom(targets.first(), "QOS", "name");
    Restoration edit{name, policy.qos.value(name), fieldsTyped(qosKeys(), values, policy.qos.value(name))};
    if (isNew && policy.qos.contains(name)) {
        throw Error::input("Slurm has the QOS " + name + " already.", {}, "`hpcdeck qos set` changes it.",
                           "name");
    }
    if (isNew) {
        edit.wanted = statesAfter({edit}, {{name, {{"exists", true}}}}).value(name);
    } else if (std::ranges::all_of(values, &QString::isEmpty)) {
        throw Error::input("That changes nothing.", {},
                           "Give a key and its value, such as MaxJobsPerUser=4.");
    } else if (policy.hasAccounting) {
        requireExisting(name, policy.qos.keys(), "QOS");
    }
    Action action = qosAction(isNew ? "Add" : "Change", edit, values, policy);
    if (policy.hasAccounting) {
        requireKnownValues(edit.wanted, qosKeys(), policy);
        describeHeldJobs(action, edit, true, policy, now);
    }
    if (isNew) {
        action.notes
            << "Nobody may use it until an account allows it: `hpcdeck assoc set NAME ACCOUNT QOS=+" + name +
                   "`.";
    }
    return action;
}

Action removeQos(const QStringList& targets, const ActionValues& /*values*/, const Snapshot& now)
{
    const Policy policy = policyIn(now).value_or(Policy());
    const QString name = policyNameFrom(targets.first(), "QOS", "name");
    if (policy.hasAccounting) {
        requireExisting(name, policy.qos.keys(), "QOS");
        requireUnusedQos(name, policy);
    }
    return qosAction("Remove", removalOf(name, policy.qos), {}, policy);
}

QList<QStringList> restoreQos(QList<Restoration>& edits, Slurm& slurm)
{
    const Policy policy = readPolicy(slurm);
    for (const Restoration& edit : std::as_const(edits)) {
        if (removes(edit)) {
            requireUnusedQos(edit.target, policy);
        }
    }
    return qosCommands(edits);
}

} // namespace

const ActionSet& qosActions()
{
    const auto current = [](const QString& name, const Snapshot& now) {
        return valuesOf(policyIn(now).value_or(Policy()).qos.value(name), qosKeys());
    };
    static const ActionSet set{
        .noun = "qos",
        .summary = "Add, change or remove a QOS",
        .targets = ActionSet::Targets::One,
        .argument = "QOS",
        .argumentHelp = "The QOS",
        .argumentExample = "short",
        .actions =
            {{.verb = "add",
              .summary = "Add a QOS",
              .key = "a",
              .inputs = inputsOf(qosKeys()),
              .make = std::bind_front(changeQos, true),
              .takesAssignments = true,
              .makesTarget = true},
             {.verb = "set",
              .summary = "Change the priority or the limits of a QOS",
              .key = "E",
              .inputs = inputsOf(qosKeys()),
              .make = std::bind_front(changeQos, false),
              .takesAssignments = true,
              .current = current},
             {.verb = "remove", .summary = "Remove a QOS that nothing uses", .key = "D", .make = removeQos}},
        .read = [](Slurm& slurm, const QStringList&) { return readPolicy(slurm).qos; },
        .restore = restoreQos,
        .word = "QOS",
        .needs = queriesForPolicy(),
    };
    return set;
}

} // namespace hpcdeck::slurm
