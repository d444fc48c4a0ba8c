#include "app/commands/command.h"
#include "models/tables/columns.h"
#include "models/tables/record_tables.h"
#include "services/cluster/login.h"
#include "services/core/text.h"
#include "services/slurm/host_list.h"
#include "services/workflows/act.h"
#include "services/workflows/pool.h"
#include <QRegularExpression>

namespace hpcdeck::commands {
namespace {

using Targets = slurm::ActionSet::Targets;

QString exampleOf(const slurm::ActionSet& set, const slurm::ActionSpec& spec)
{
    QStringList words{set.noun, spec.verb, "lab", set.argumentExample};
    for (const slurm::ActionInput& input : spec.requiredInputs()) {
        words << "--" + input.name << shellQuote(input.example);
    }
    QList<slurm::ActionInput> assigned =
        spec.takesAssignments ? spec.askedInputs() : QList<slurm::ActionInput>();
    assigned.removeIf([](const slurm::ActionInput& input) { return input.example.isEmpty(); });
    for (const slurm::ActionInput& input : assigned.mid(0, 3)) {
        words << input.name + '=' + shellQuote(input.example);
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

int carryOut(const workflows::Proposal& proposal, const Cluster& cluster, slurm::Slurm& slurm, bool isDryRun,
             Context& context)
{
    if (isDryRun) {
        return context.printDryRun(workflows::reviewOf(proposal, cluster), proposal.impact);
    }
    const auto lend = [&](const std::function<void(slurm::Slurm&)>& work) { work(slurm); };
    const slurm::Report report =
        workflows::reviewAndAct(proposal, cluster, lend, context.services(), context.console);
    if (context.json || context.csv) {
        context.print(outcomesTable(report.outcomes));
    }
    if (const std::optional<Error> failure = report.failure()) {
        failure->raise();
    }
    Console::say("Done. " + report.text());
    return Done;
}

// time_limit, time-limit and Slurm's own TimeLimit are one name.
void takeAssignment(const QString& word, const slurm::ActionSpec& spec, slurm::ActionValues& values)
{
    const auto bare = [](QString name) {
        return name.remove('_').remove('-').toLower().replace("starttime", "start").replace("endtime", "end");
    };
    // sacctmgr's QOS+=long is QOS=+long.
    static const QRegularExpression form(R"(\A([^=]*?)([+-]?)=(.*)\z)",
                                         QRegularExpression::DotMatchesEverythingOption);
    const QRegularExpressionMatch match = form.match(word);
    const QString sign = match.captured(2);
    const QString value = sign + match.captured(3).replace(',', ',' + sign);
    QStringList names;
    for (const slurm::ActionInput& input : spec.inputs) {
        const auto isMeant = [&](const QString& name) { return bare(name) == bare(match.captured(1)); };
        if (std::ranges::any_of(input.otherNames + QStringList(input.name), isMeant) &&
            (sign.isEmpty() || input.edited)) {
            values[input.name] = value.isEmpty() && input.edited ? input.edited({}, {}) : value;
            return;
        }
        names << input.name;
    }
    throw Error::input('"' + word.left(60) + "\" sets nothing that can be changed here.", {},
                       didYouMean(word.section('=', 0, 0), names) +
                           "Write KEY=VALUE, with one of: " + names.join(", ") + '.');
}

// Declares the inputs, and returns what reads them once the command line is parsed.
std::function<slurm::ActionValues()> addInputs(const Subcommand& command, const slurm::ActionSpec& spec)
{
    QHash<QString, std::function<QString()>> readers;
    for (const slurm::ActionInput& input : spec.inputs) {
        const QString option = "--" + QString(input.name).replace('_', '-');
        if (input.isFlag) {
            readers[input.name] = [&flag = command.flag(option, input.help)] { return flag ? "true" : ""; };
        } else {
            readers[input.name] = [&text = command.text(option, input.help)] { return text; };
        }
    }
    return [readers] {
        slurm::ActionValues values;
        for (auto it = readers.begin(); it != readers.end(); ++it) {
            values[it.key()] = it.value()();
        }
        return values;
    };
}

void addAction(const Subcommand& group, const slurm::ActionSet& set, const slurm::ActionSpec& spec)
{
    static const QStringList none;
    const Subcommand command = group.add(spec.verb, spec.summary, exampleOf(set, spec));
    const QString& name = command.cluster();
    const auto targets = addTargets(command, set);
    // Where the targets are several, they take those words too.
    const bool hasOwnWords = spec.takesAssignments && set.targets != Targets::Several;
    const QStringList& words =
        hasOwnWords ? command.texts("[ASSIGNMENT]", "KEY=VALUE in place of an option, such as " +
                                                        spec.inputs.first().name + "=VALUE")
                    : none;
    const auto inputs = addInputs(command, spec);
    const bool& isDryRun = command.dryRun();
    const auto body = [&set, &spec, &name, &words, &isDryRun, targets, inputs](Context& context) {
        workflows::ActionRequest request{&set, spec.verb, targets(), inputs(), context.console.yes};
        const QStringList assigned = spec.takesAssignments ? request.targets.filter("=") : QStringList();
        request.targets.removeIf([&](const QString& word) { return assigned.contains(word); });
        for (const QString& word : assigned + words) {
            takeAssignment(word, spec, request.values);
        }
        const Cluster cluster = context.services().store.cluster(name);
        workflows::requireSound(request, cluster);
        if (workflows::switchesPool(request, cluster)) {
            context.print(tables::changesTable(
                workflows::switchPool(request, cluster, isDryRun, context.services(), context.console)));
            return int(Done);
        }
        slurm::Slurm slurm = cluster::connectTo(cluster, context.services(), context.console);
        return carryOut(workflows::propose(request, slurm, context.console), cluster, slurm, isDryRun,
                        context);
    };
    command.reports().changes(body, &isDryRun);
}

void addUndo(const Subcommand& root)
{
    const Subcommand command =
        root.add("undo", "Restore what the last action in Slurm overwrote", "undo lab");
    const QString& name = command.cluster();
    const int& entry = command.number("--entry", "An earlier action, by its id in `log --json`", 1,
                                      std::numeric_limits<int>::max());
    const bool& isDryRun = command.dryRun();
    const auto body = [&](Context& context) {
        Services& services = context.services();
        const Cluster cluster = services.store.cluster(name);
        workflows::requireActions(cluster);
        slurm::Slurm slurm = cluster::connectTo(cluster, services, context.console);
        return carryOut(workflows::proposeUndo(cluster, entry, slurm, services, context.console), cluster,
                        slurm, isDryRun, context);
    };
    command.reports().changes(body, &isDryRun);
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
    addUndo(root);
}

} // namespace hpcdeck::commands
