#include "services/workflows/act.h"

#include "services/core/text.h"

namespace hpcdeck::workflows {
namespace {

QList<QStringList> commandsFor(const slurm::Action& action, const Cluster& cluster)
{
    const store::Preferences& own = cluster.preferences;
    if (own.actions == "off") {
        throw Error("Actions are turned off for " + cluster.name + '.', {},
                    "`hpcdeck set --cluster " + cluster.name + " actions direct` (or sudo) turns them on.");
    }
    QList<QStringList> commands = action.commands;
    for (QStringList& words : commands) {
        // sudo would drop SLURM_CLUSTERS.
        if (!own.slurmCluster.isEmpty()) {
            words.insert(1, "--clusters=" + own.slurmCluster);
        }
        if (own.actions == "sudo") {
            words = QStringList{"sudo", "-n"} + words;
        }
    }
    return commands;
}

QString shownCommands(const QList<QStringList>& commands)
{
    const QString first = shellCommand(commands.first());
    if (commands.size() == 1) {
        return first;
    }
    return first + " # and " + counted(commands.size() - 1, "more such command") + " for the rest";
}

slurm::Report sendAndReadBack(const slurm::Action& action, const QList<QStringList>& commands,
                              slurm::Slurm& slurm)
{
    slurm::Report report{action.title, action.noun};
    bool isSent = false;
    const auto send = [&] {
        for (const QStringList& words : commands) {
            const std::optional<Error> refusal = slurm.attempt(words);
            report.refusal = report.refusal ? report.refusal : refusal;
        }
        isSent = true;
    };
    try {
        report.outcomes = action.readBack(slurm, send);
    } catch (const Error& error) {
        if (!isSent) {
            throw;
        }
        throw Error("The command was sent, and its outcome cannot be read.", error.cause(),
                    "Look before you try again. " + error.advice());
    }
    return report;
}

} // namespace

Question reviewOf(const slurm::Action& action, const Cluster& cluster)
{
    return {.title = action.title + " on " + cluster.name + '?',
            .command = shownCommands(commandsFor(action, cluster)),
            .verb = "Run"};
}

slurm::Report act(const slurm::Action& action, const Cluster& cluster, slurm::Slurm& slurm, Services& with,
                  Progress& progress)
{
    const QList<QStringList> commands = commandsFor(action, cluster);
    // Stopped this early, nothing has happened and nothing is journalled. Later it runs to its end.
    progress.throwIfCancelled();
    progress.step("Waiting for Slurm");
    std::optional<slurm::Report> report;
    try {
        with.journal.act(
            {.cluster = cluster.name, .operation = action.name, .detail = shownCommands(commands)}, [&] {
                report = sendAndReadBack(action, commands, slurm);
                if (const std::optional<Error> failure = report->failure()) {
                    failure->raise();
                }
            });
    } catch (const Error&) {
        // That failure is the report's to tell.
        if (!report) {
            throw;
        }
    }
    return report.value();
}

} // namespace hpcdeck::workflows
