#include "services/slurm/policy/edits.h"

#include "services/core/text.h"
#include "services/slurm/actions/typed_values.h"
#include "services/slurm/policy/enforcement.h"
#include "services/slurm/queries/privacy.h"
#include "services/slurm/queries/shares.h"

namespace hpcdeck::slurm {
namespace {

bool isAsWanted(const QJsonObject& state, const Restoration& edit)
{
    return statesAfter({edit}, {{edit.target, state}}).value(edit.target) == state &&
           (removes(edit) || !state.isEmpty());
}

QString changeInWords(const PolicyKey& key, const QJsonObject& before, const QJsonObject& after)
{
    if (key.textIn(after).isEmpty()) {
        return key.name + " is no longer set here.";
    }
    const bool isFirst =
        before.isEmpty() || key.textIn(before).isEmpty() || key.textIn(before) == key.textIn(after);
    return key.name + (isFirst ? " is set" : " goes from " + key.wordsFor(before)) + " to " +
           key.wordsFor(after) + '.';
}

ReadBack editsHold(const ActionSet& set, const Edits& edits)
{
    return [&set, edits](Slurm& slurm, const Send& send) {
        QStringList targets;
        std::ranges::transform(edits, std::back_inserter(targets), &Restoration::target);
        const States before = set.read(slurm, targets);
        // The commands were made for what the review showed.
        for (const Restoration& edit : edits) {
            if (before.value(edit.target) != edit.now) {
                throw Error("Someone has changed " + edit.target + " meanwhile.", {},
                            "Nothing was sent. Run it again to review it as it is now.");
            }
        }
        const States intended = statesAfter(edits, before);
        QList<Outcome> outcomes;
        for (const QString& target : std::as_const(targets)) {
            outcomes << Outcome{
                target, Outcome::Result::Changed, {}, before.value(target), intended.value(target)};
        }
        send(outcomes);
        const States after = set.read(slurm, targets);
        for (qsizetype index = 0; index < edits.size(); ++index) {
            Outcome& outcome = outcomes[index];
            outcome.after = after.value(outcome.target);
            outcome.result =
                resultOf(isAsWanted(outcome.before, edits[index]), isAsWanted(outcome.after, edits[index]));
        }
        return outcomes;
    };
}

} // namespace

Restoration removalOf(const QString& target, const States& states)
{
    return {target, states.value(target), {{"exists", QJsonValue()}}};
}

States statesAfter(const Edits& edits, States states)
{
    for (const Restoration& edit : edits) {
        if (removes(edit)) {
            states.remove(edit.target);
            continue;
        }
        QJsonObject& state = states[edit.target];
        for (auto it = edit.wanted.begin(); it != edit.wanted.end(); ++it) {
            state.insert(it.key(), it.value().isNull() ? QJsonValue::Undefined : QJsonValue(it.value()));
        }
    }
    return states;
}

QStringList assignmentsOf(const QJsonObject& fields, const QList<PolicyKey>& keys)
{
    QStringList words;
    for (const PolicyKey& key : keys) {
        words << key.assignmentOf(fields);
    }
    words.removeAll(QString());
    return words;
}

void requireExisting(const QString& name, const QStringList& known, const QString& what, const QString& field)
{
    if (!known.contains(name)) {
        const QString list = what == u"QOS" ? "limits" : "shares";
        throw Error::input("Slurm has no " + what + " \"" + name + "\".", {},
                           didYouMean(name, known) + "`hpcdeck " + list + " NAME` lists them.", field);
    }
}

void requireKnownValues(const QJsonObject& fields, const QList<PolicyKey>& keys, const Policy& policy)
{
    const QStringList countedResources = policy.options["AccountingStorageTRES"].split(',');
    for (const QString& field : fields.keys()) {
        const auto key =
            std::ranges::find_if(keys, [&](const PolicyKey& one) { return one.hasField(field); });
        const QString resource = field.section('/', 1);
        if (!fields[field].isString()) {
            continue;
        }
        if (!resource.isEmpty() && !countedResources.contains(resource)) {
            throw Error::input("Slurm does not count \"" + resource + "\" on this cluster.",
                               "It counts " + countedResources.join(", ") + '.',
                               didYouMean(resource, countedResources) +
                                   "Another resource must be in AccountingStorageTRES in slurm.conf.",
                               key->inputName());
        }
        if (field == u"QOS" || field == u"DefaultQOS" || field == u"Preempt") {
            for (const QString& name : fields[field].toString().split(',')) {
                requireExisting(name, policy.qos.keys(), "QOS", key->inputName());
            }
        }
    }
}

Action policyAction(const QString& title, const ActionSet& set, const Edits& edits,
                    const QList<PolicyKey>& keys, const ActionValues& typed, const Policy& policy)
{
    Action action{.title = title, .readBack = editsHold(set, edits), .stopsAtRefusal = true};
    const Restoration& first = edits.first();
    const QJsonObject after = statesAfter({first}, {{first.target, first.now}}).value(first.target);
    for (const PolicyKey& key : keys) {
        if (key.assignmentOf(first.wanted).isEmpty()) {
            continue;
        }
        action.notes << changeInWords(key, first.now, after);
        if (key.type == PolicyKey::Type::Time && !action.doubt) {
            action.doubt = ambiguityOfLimit(typed.value(key.inputName()), key.inputName());
        }
        if (key.textIn(after) != key.fallback) {
            action.lacksOptions << optionsLackingFor(key, policy);
        }
    }
    action.lacksOptions.removeDuplicates();
    return action;
}

QList<ActionInput> inputsOf(const QList<PolicyKey>& keys)
{
    QList<ActionInput> inputs;
    std::ranges::transform(keys, std::back_inserter(inputs), &PolicyKey::input);
    return inputs;
}

ActionValues valuesOf(const QJsonObject& state, const QList<PolicyKey>& keys)
{
    ActionValues values;
    for (const PolicyKey& key : keys) {
        values[key.inputName()] = key.textIn(state);
    }
    return values;
}

Queries queriesForPolicy()
{
    return {&queries::jobs(), &queries::privacy(), &queries::policy(), &queries::shares()};
}

} // namespace hpcdeck::slurm
