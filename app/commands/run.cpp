#include "app/commands/command.h"

#include "services/core/text.h"
#include "services/maintenance/run.h"
#include "services/slurm/host_list.h"

namespace hpcdeck::commands {
namespace {

tables::SharedTable answersTable(const QList<maintenance::LikeAnswers>& groups)
{
    const auto json = [](const maintenance::LikeAnswers& group) {
        return QJsonObject{{"nodes", slurm::foldHostList(group.nodes)},
                           {"exit_code", orNull(group.answer.exitCode)},
                           {"output", group.answer.text()},
                           {"timed_out", group.answer.timedOut},
                           {"cut", group.answer.isCut}};
    };
    return tables::makeTable<maintenance::LikeAnswers>(groups, {.json = json});
}

} // namespace

void addRun(const Subcommand& root)
{
    const Subcommand command = root.add(
        "run", "Run a command on many nodes, and group identical output; exit 1 unless it succeeds on all",
        "run lab 'n[01-32]' -- uname -r");
    const QString& name = command.cluster();
    const QString& nodes = command.text("HOSTLIST", "The nodes, such as n[01-04], or head");
    const int& fanOut = command.number("--fanout", "How many nodes at once; 32 by default", 1, 256);
    const int& timeout =
        command.seconds("--timeout", "The time limit for each node; 60s by default", 1, 86'400);
    const bool& leavesOff = command.flag("--no-wake", "Leave elastic nodes that are off as they are");
    const QStringList& words =
        command.rest("The command. Its words are joined with spaces, and run by /bin/sh on each node");
    command.reports().asks().runs([&](Context& context) {
        maintenance::RunRequest request{name, maintenance::nodesIn(nodes), words.join(' ')};
        request.limits.fanOut = fanOut > 0 ? fanOut : request.limits.fanOut;
        request.limits.time = timeout > 0 ? std::chrono::seconds(timeout) : request.limits.time;
        request.wakes = !leavesOff;
        Console::catchSignals();
        const QList<maintenance::LikeAnswers> groups =
            maintenance::runOnNodes(request, context.services(), context.console);
        if (context.json || context.csv) {
            context.print(answersTable(groups));
        } else {
            context.print(maintenance::textOf(groups).toUtf8() + '\n');
        }
        const auto isGood = [](const maintenance::LikeAnswers& group) { return group.answer.ok(); };
        return std::all_of(groups.begin(), groups.end(), isGood) ? Done : Failed;
    });
}

} // namespace hpcdeck::commands
