#include "services/slurm/actions/undo.h"

#include "services/core/text.h"
#include "services/slurm/actions/drains.h"
#include "services/slurm/actions/node_states.h"

#include <QRegularExpression>

namespace hpcdeck::slurm {
namespace {

// Null stands for a field that it does not have.
bool hasFields(const QJsonObject& state, const QJsonObject& fields)
{
    const QStringList names = fields.keys();
    return std::all_of(names.begin(), names.end(), [&](const QString& name) {
        return state.contains(name) ? state[name] == fields[name] : fields[name].isNull();
    });
}

QJsonObject differenceIn(const Outcome& outcome, bool setsPriority)
{
    QJsonObject before;
    QJsonObject after;
    for (const QString& field : outcome.before.keys() + outcome.after.keys()) {
        if (outcome.before[field] != outcome.after[field]) {
            before[field] = outcome.before.contains(field) ? outcome.before[field] : QJsonValue();
            after[field] = outcome.after.contains(field) ? outcome.after[field] : QJsonValue();
        }
    }
    // Any other priority is Slurm's own, and may move by itself.
    if (!setsPriority) {
        after.remove("priority");
    }
    return before.isEmpty() ? QJsonObject() : QJsonObject{{"before", before}, {"after", after}};
}

ReadBack restorationsHold(const ActionSet& set, const QList<Restoration>& restorations,
                          const QStringList& asBefore)
{
    return [&set, restorations, asBefore](Slurm& slurm, const Send& send) {
        QStringList targets;
        std::transform(restorations.begin(), restorations.end(), std::back_inserter(targets),
                       std::mem_fn(&Restoration::target));
        send({});
        const States states = targets.isEmpty() ? States() : set.read(slurm, targets);
        QList<Outcome> outcomes;
        for (const Restoration& one : restorations) {
            outcomes << Outcome{one.target, resultOf(false, hasFields(states.value(one.target), one.wanted))};
        }
        for (const QString& target : asBefore) {
            outcomes << Outcome{target, Outcome::Result::AlreadySo};
        }
        return outcomes;
    };
}

// Setting a node down would end a job that has started there since it was seen.
QString nodesAreStillFit(const QList<Restoration>& restorations, const Snapshot& seen)
{
    QStringList nodes;
    QStringList goingDown;
    for (const Restoration& one : restorations) {
        nodes << one.target;
        if (one.wanted["service"]["down"].toBool() && !one.now["service"]["down"].toBool()) {
            goingDown << one.target;
        }
    }
    QString condition = stillAsSeen(nodes, seen);
    for (const QStringList& batch : inBatches(goingDown, nodesPerCommand)) {
        condition +=
            " && ! within \"$limit\" squeue -a -h -o %i -w " + shellQuote(hostListOf(batch)) + " | grep -q .";
    }
    return condition;
}

} // namespace

QJsonObject overwrittenBy(const Action& action, const QList<Outcome>& outcomes)
{
    const bool setsPriority = !action.commands.value(0).filter(QRegularExpression("^Priority=")).isEmpty();
    QVariantMap targets;
    for (const Outcome& outcome : action.irreversible.isEmpty() ? outcomes : QList<Outcome>()) {
        if (const QJsonObject difference = differenceIn(outcome, setsPriority); !difference.isEmpty()) {
            targets[outcome.target] = difference;
        }
    }
    const auto hasChanged = [](const Outcome& outcome) { return outcome.result == Outcome::Result::Changed; };
    // One that changed nothing is kept too, or an undo would take the action before it.
    const bool hasDoneAnything = std::any_of(outcomes.begin(), outcomes.end(), hasChanged);
    return {{"title", action.title},
            {"noun", action.noun},
            {"irreversible", hasDoneAnything ? action.irreversible : QString()},
            {"targets", QJsonObject::fromVariantMap(targets)}};
}

Undoing undoingOf(const QJsonObject& overwritten, Slurm& slurm)
{
    const QString title = overwritten["title"].toString();
    if (const QString why = overwritten["irreversible"].toString(); !why.isEmpty()) {
        throw Error("“" + title + "” cannot be undone: " + why + '.', "Nothing has changed.",
                    "To undo an earlier action, give its id from `hpcdeck log --json` as --entry.");
    }
    const ActionSet& set = actionSetOf(overwritten["noun"].toString());
    const QJsonObject targets = overwritten["targets"].toObject();
    Progress toItsEnd;
    const SharedSnapshot nodes =
        &set == &nodeActions() ? slurm.snapshot(toItsEnd, {&queries::nodes()}) : nullptr;
    const States states = targets.isEmpty() ? States() : set.read(slurm, targets.keys());
    QList<Restoration> restorations;
    QStringList asBefore;
    for (auto it = targets.begin(); it != targets.end(); ++it) {
        const QJsonValue change = it.value();
        const bool isGone =
            !states.contains(it.key()) && std::ranges::none_of(set.actions, &ActionSpec::makesTarget);
        if (!isGone && hasFields(states.value(it.key()), change["after"].toObject())) {
            restorations << Restoration{it.key(), states.value(it.key()), change["before"].toObject()};
        } else if (!isGone && hasFields(states.value(it.key()), change["before"].toObject())) {
            asBefore << it.key();
        }
    }
    Undoing undoing{{.title = "Undo “" + title + "”",
                     .commands = set.restore(restorations, slurm),
                     .irreversible = "it is an undo itself",
                     .noun = set.noun,
                     .name = "undo",
                     .stopsAtRefusal = !set.needs.isEmpty()}};
    undoing.action.readBack = restorationsHold(set, restorations, asBefore);
    if (nodes) {
        undoing.action.condition = [restorations, nodes] { return nodesAreStillFit(restorations, *nodes); };
    }
    if (targets.isEmpty()) {
        undoing.action.notes << "It changed nothing, so there is nothing to restore.";
    } else if (asBefore.size() == targets.size()) {
        undoing.action.notes
            << "Everything is already as it was before that action, so there is nothing to restore.";
    }

    QSet<QString> restored(asBefore.begin(), asBefore.end());
    Effect& effect = undoing.action.effect;
    for (const Restoration& one : std::as_const(restorations)) {
        restored << one.target;
        const QJsonValue service = one.wanted["service"];
        if (service["down"].toBool() || !service["drain"].toString().isEmpty()) {
            effect.nodes << one.target;
        } else if (&set == &jobActions()) {
            effect.jobs << one.target;
        }
    }
    undoing.changed = targets.keys();
    undoing.changed.removeIf([&](const QString& target) { return restored.contains(target); });
    return undoing;
}

} // namespace hpcdeck::slurm
