#include "services/workflows/act.h"

#include "services/core/text.h"

namespace hpcdeck {

QStringList commandFor(const Action& action, const Cluster& cluster)
{
    if (cluster.preferences.actions == "off") {
        throw Error("Actions are turned off for " + cluster.name + '.', {},
                    "`hpcdeck set --cluster " + cluster.name + " actions direct` (or sudo) turns them on.");
    }
    return cluster.preferences.actions == "sudo" ? QStringList{"sudo", "-n"} + action.words : action.words;
}

Question reviewOf(const Action& action, const Cluster& cluster)
{
    return {.title = action.title + " on " + cluster.name + '?', .command = shellCommand(commandFor(action, cluster))};
}

void act(const Action& action, const Cluster& cluster, Slurm& slurm, Services& with, const Progress& progress)
{
    const QStringList words = commandFor(action, cluster);
    with.journal.act({.cluster = cluster.name, .operation = action.name, .detail = shellCommand(words)},
                     [&] { slurm.perform(words, progress); });
}

} // namespace hpcdeck
