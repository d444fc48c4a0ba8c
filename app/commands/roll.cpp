#include "app/commands/command.h"

#include "models/tables/columns.h"
#include "services/maintenance/roll.h"

namespace hpcdeck::commands {
namespace {

int printResults(const QList<maintenance::RolledNode>& nodes, const QString& cluster, Context& context)
{
    using maintenance::RolledNode;
    const QList<tables::Field<RolledNode>> fields{tables::textField("node", "Node", &RolledNode::node),
                                                  tables::textField("result", "Result", &RolledNode::result),
                                                  tables::textField("cause", "Cause", &RolledNode::cause)};
    if (context.json || context.csv) {
        context.print(tables::makeTable(nodes, tables::shapeOf(fields)));
    }
    Console::say(maintenance::outcomeOf(nodes, cluster));
    return Done;
}

} // namespace

void addRoll(const Subcommand& root)
{
    const Subcommand command =
        root.add("roll", "Drain, update, reboot, check and resume nodes, a batch at a time",
                 "roll lab 'n[01-32]' --batch 4 --run 'sudo apt-get -y upgrade' --reboot");
    const QString& name = command.cluster();
    const QString& nodes = command.text("[HOSTLIST]", "The nodes, such as n[01-32]");
    const int& batch =
        command.number("--batch", "How many are out of service at once; 1 by default", 1, 10'000);
    const QString& run = command.text(
        "--run",
        "A command to run on each node once its jobs have ended. It is stored, so put no secret in it");
    const bool& reboot = command.flag("--reboot", "Reboot each node after that");
    const QString& check =
        command.text("--check", "A command that must succeed on the node, in place of a test job");
    const int& failures =
        command.number("--max-failures", "Stop once this many nodes have failed; 1 by default", 1, 100'000);
    const int& timeout = command.seconds(
        "--timeout", "The time limit for a node's command, reboot or check; 30m by default", 1, 604'800);
    const bool& leavesOff = command.flag("--no-wake", "Skip elastic nodes that are off");
    const bool& resume = command.flag("--resume", "Continue a roll that was paused or interrupted");
    const bool& pause = command.flag("--pause", "Pause the running roll once its current nodes are finished");
    const bool& abort = command.flag("--abort", "Abandon a roll that has stopped");
    const bool& isDryRun = command.dryRun();
    command.reports().asks().runs([&](Context& context) -> int {
        Services& services = context.services();
        const bool hasOptions =
            batch + failures + timeout > 0 || !(run + check).isEmpty() || reboot || leavesOff || isDryRun;
        if (int(resume) + int(pause) + int(abort) + int(!nodes.isEmpty()) != 1 ||
            (nodes.isEmpty() && hasOptions)) {
            throw Error::input("Name the nodes, or give just one of --resume, --pause and --abort.", {},
                               "See `hpcdeck roll --help`.");
        }
        Console::catchSignals();
        if (pause) {
            maintenance::pauseRoll(name, services);
            Console::say("The roll pauses once its current nodes are back in service. `hpcdeck roll " + name +
                         " --resume` goes on with it.");
            return Done;
        }
        if (abort) {
            maintenance::abortRoll(name, services, context.console);
            return Done;
        }
        if (resume) {
            return printResults(maintenance::resumeRoll(name, services, context.console), name, context);
        }
        store::Roll roll{.batch = std::max(batch, 1),
                         .command = run,
                         .reboot = reboot,
                         .check = check,
                         .maxFailures = std::max(failures, 1),
                         .wakes = !leavesOff,
                         .waiting = nodes};
        roll.timeoutSeconds = timeout > 0 ? timeout : roll.timeoutSeconds;
        if (isDryRun) {
            const maintenance::RollPlan plan = maintenance::planRoll(name, roll, services, context.console);
            return context.printDryRun(plan.review, plan.impact);
        }
        return printResults(maintenance::startRoll(name, roll, services, context.console), name, context);
    });
}

} // namespace hpcdeck::commands
