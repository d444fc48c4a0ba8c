#include "app/commands/command.h"
#include "models/tables/columns.h"
#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "services/workflows/act.h"

namespace hpcdeck::commands {
namespace {

using Targets = slurm::ActionSet::Targets;

QString exampleOf(const slurm::ActionSet& set, const slurm::ActionSpec& spec)
{
    QStringList words{set.noun, spec.verb, "lab", set.argumentExample};
    for (const slurm::ActionInput& input : spec.requiredInputs()) {
        words << "--" + input.name << shellQuote(input.example);
    }
    return words.join(' ');
}

// Declares the argument, and returns what reads it once the command line is parsed.
std::function<QStringList()> addTargets(const Subcommand& command, const slurm::ActionSet& set)
{
    if (set.targets == Targets::Several) {
        const QStringList& words = command.texts(set.argument, set.argumentHelp);
        return [&words] { return words; };
    }
    const QString& word = command.text(set.argument, set.argumentHelp);
    if (set.targets == Targets::HostList) {
        return [&word] { return slurm::expandHostList(word); };
    }
    return [&word] { return QStringList(word); };
}

tables::SharedTable outcomesTable(const QList<slurm::Outcome>& outcomes)
{
    using slurm::Outcome;
    const auto cell = [](const Outcome& row) { return tables::Cell{nameOf(row.result)}; };
    const auto json = [](const Outcome& row) { return QJsonValue(nameOf(row.result)); };
    const QList<tables::Field<Outcome>> fields{tables::textField("name", "Name", &Outcome::target),
                                               {"result", "Result", cell, json},
                                               tables::textField("state", "State", &Outcome::state)};
    return tables::makeTable(outcomes, tables::shapeOf(fields));
}

int performAction(const slurm::Action& action, const QString& name, Context& context)
{
    Services& with = context.services();
    const Cluster stored = with.store.cluster(name);
    context.console.require(workflows::reviewOf(action, stored));
    slurm::Slurm slurm = cluster::connectTo(stored, with, context.console);
    const slurm::Report report = workflows::act(action, stored, slurm, with, context.console);
    if (context.json || context.csv) {
        context.print(outcomesTable(report.outcomes));
    }
    if (const std::optional<Error> failure = report.failure()) {
        failure->raise();
    }
    Console::say("Done. " + report.text());
    return Done;
}

void addAction(const Subcommand& group, const slurm::ActionSet& set, const slurm::ActionSpec& spec)
{
    const Subcommand command = group.add(spec.verb, spec.summary, exampleOf(set, spec));
    const QString& name = command.cluster();
    const auto targets = addTargets(command, set);
    QHash<QString, const QString*> options;
    for (const slurm::ActionInput& input : spec.inputs) {
        options[input.name] = &command.text("--" + input.name, input.help);
    }
    command.reports().changes([&set, &spec, &name, targets, options](Context& context) {
        slurm::ActionValues values;
        for (auto it = options.begin(); it != options.end(); ++it) {
            values[it.key()] = *it.value();
        }
        return performAction(slurm::makeAction(set, spec.verb, targets(), values), name, context);
    });
}

} // namespace

void addSlurmActions(const Subcommand& root)
{
    for (const slurm::ActionSet* set : slurm::actionSets()) {
        const Subcommand group = root.add(set->noun, set->summary, exampleOf(*set, set->actions.first()));
        for (const slurm::ActionSpec& spec : set->actions) {
            addAction(group, *set, spec);
        }
    }
}

} // namespace hpcdeck::commands
