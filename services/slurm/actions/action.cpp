#include "services/slurm/actions/action.h"

#include "services/core/error.h"
#include "services/core/text.h"

namespace hpcdeck::slurm {

QString ActionSpec::label() const
{
    return verb.first(1).toUpper() + verb.sliced(1);
}

QList<ActionInput> ActionSpec::requiredInputs() const
{
    QList<ActionInput> required = inputs;
    required.removeIf([](const ActionInput& input) { return !input.required; });
    return required;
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
        return counted(names.size(), noun);
    }
    // A host's name speaks for itself.
    return targets == Targets::HostList ? names.first() : noun + ' ' + names.first();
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
    static const QList<const ActionSet*> sets{&nodeActions(), &partitionActions(), &jobActions()};
    return sets;
}

Action makeAction(const ActionSet& set, const QString& verb, const QStringList& targets,
                  const ActionValues& values)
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
    Action action = spec->make(targets, values);
    action.noun = set.noun;
    action.name = set.noun + ' ' + verb;
    return action;
}

} // namespace hpcdeck::slurm
