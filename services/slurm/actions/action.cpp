#include "services/slurm/actions/action.h"

#include "services/core/error.h"
#include "services/core/text.h"
#include "services/slurm/actions/typed_values.h"

namespace hpcdeck::slurm {

QString ActionSpec::label() const
{
    return verb == "set" ? "Edit" : capitalised(verb);
}

QList<ActionInput> ActionSpec::requiredInputs() const
{
    QList<ActionInput> required = inputs;
    required.removeIf([](const ActionInput& input) { return !input.required; });
    return required;
}

QList<ActionInput> ActionSpec::askedInputs() const
{
    QList<ActionInput> asked = inputs;
    asked.removeIf([](const ActionInput& input) { return !input.required && !input.isOffered; });
    if (makesTarget) {
        asked.prepend({"name", "Name", "Letters, digits, dots, hyphens and underscores", {}, true});
    }
    return asked;
}

const ActionSpec* ActionSet::find(const QString& verb) const
{
    for (const ActionSpec& action : actions) {
        if (action.verb == verb) {
            return &action;
        }
    }
    return nullptr;
}

QString ActionSet::describe(const QStringList& names) const
{
    if (names.size() != 1) {
        return counted(names.size(), wordForOne());
    }
    // A host's name speaks for itself.
    return targets == Targets::HostList ? names.first() : wordForOne() + ' ' + names.first();
}

QList<QStringList> inBatches(const QStringList& targets, qsizetype size)
{
    QList<QStringList> batches;
    for (qsizetype start = 0; start < targets.size(); start += size) {
        batches << targets.mid(start, size);
    }
    return batches;
}

const QList<const ActionSet*>& actionSets()
{
    static const QList<const ActionSet*> sets{&nodeActions(),        &partitionActions(),   &jobActions(),
                                              &reservationActions(), &associationActions(), &qosActions()};
    return sets;
}

const ActionSet& actionSetOf(const QString& noun)
{
    for (const ActionSet* set : actionSets()) {
        if (set->noun == noun) {
            return *set;
        }
    }
    throw Error("That action is of a newer hpcdeck.", {}, "Undo it there.");
}

Action makeAction(const ActionSet& set, const QString& verb, const QStringList& targets,
                  const ActionValues& values, const Snapshot& now)
{
    const ActionSpec* spec = set.find(verb);
    if (spec == nullptr) {
        throw Error::input("A " + set.noun + " has no action \"" + verb + "\".", {},
                           "See `hpcdeck " + set.noun + " --help`.");
    }
    if (targets.isEmpty()) {
        throw Error::input("That names no " + set.noun + '.', {},
                           "Write it like " + set.argumentExample + '.');
    }
    for (const ActionInput& input : spec->requiredInputs()) {
        if (values[input.name].trimmed().isEmpty()) {
            throw Error::input("Slurm wants a " + input.name + " for that.", {},
                               "Give one with --" + input.name + " TEXT.", input.name);
        }
    }
    Action action = spec->make(targets, values, now);
    action.noun = action.noun.isEmpty() ? set.noun : action.noun;
    action.name = set.noun + ' ' + verb;
    for (const ActionInput& input : spec->inputs) {
        if (const QString typed = values[input.name].trimmed(); input.isLimit && !typed.isEmpty()) {
            const std::optional<Error> ambiguity = ambiguityOfLimit(typed, input.name);
            action.doubt = ambiguity ? ambiguity : action.doubt;
            action.notes.prepend(input.label + ": " + limitInWords(typed, input.name) + '.');
        }
    }
    action.notes.removeDuplicates();
    return action;
}

Outcome intendedChange(const QString& target, const QJsonObject& before, const QJsonObject& fields)
{
    QJsonObject after = before;
    for (auto it = fields.begin(); it != fields.end(); ++it) {
        after[it.key()] = it.value();
    }
    return {target, Outcome::Result::Changed, {}, before, after};
}

ReadBack fieldsBecome(const ActionSet& set, const QStringList& targets, const QJsonObject& wanted)
{
    const auto isSo = [wanted](const QJsonObject& state) {
        const QStringList fields = wanted.keys();
        return state.isEmpty() == wanted.isEmpty() &&
               std::all_of(fields.begin(), fields.end(),
                           [&](const QString& field) { return state[field] == wanted[field]; });
    };
    return [&set, targets, wanted, isSo](Slurm& slurm, const Send& send) {
        const States before = set.read(slurm, targets);
        QList<Outcome> intended;
        for (const QString& name : before.isEmpty() ? targets : before.keys()) {
            intended << intendedChange(name, before.value(name), wanted);
            intended.last().after = wanted.isEmpty() ? wanted : intended.last().after;
        }
        send(intended);
        const States after = set.read(slurm, targets);
        QStringList names = before.keys() + after.keys();
        names = names.isEmpty() ? targets : names;
        names.removeDuplicates();
        QList<Outcome> outcomes;
        for (const QString& name : std::as_const(names)) {
            const QJsonObject was = before.value(name);
            const QJsonObject is = after.value(name);
            const bool isUnseen = was.isEmpty() && is.isEmpty();
            outcomes << Outcome{
                name, isUnseen ? Outcome::Result::Unseen : resultOf(isSo(was), isSo(is)), {}, was, is};
        }
        return outcomes;
    };
}

} // namespace hpcdeck::slurm
