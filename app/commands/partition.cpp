#include "app/commands/command.h"

#include "services/slurm/actions.h"

namespace hpcdeck {

void addPartition(const Subcommand& root)
{
    const Subcommand partition = root.add("partition", "Set a partition's state", "partition drain lab main");
    for (const auto& [state, description] : {std::pair<QString, QString>{"up", "Take jobs, and run them"},
                                             {"down", "Take jobs, and start none"},
                                             {"drain", "Take no jobs, and run those that wait"},
                                             {"inactive", "Take no jobs, and start none"}}) {
        const Subcommand command = partition.add(state, description, QString("partition %1 lab main").arg(state));
        const QString& name = command.cluster();
        const QString& which = command.text("PARTITION", "The partition");
        command.changes([&, state = state](Context& context) { return performAction(Action::onPartition(which, state), name, context); });
    }
}

} // namespace hpcdeck
