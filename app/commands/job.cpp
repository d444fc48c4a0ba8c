#include "app/commands/command.h"

#include "services/slurm/actions.h"

namespace hpcdeck {

void addJob(const Subcommand& root)
{
    const Subcommand job = root.add("job", "Cancel, hold, release or requeue jobs", "job hold lab 1234 1235_7");
    for (const auto& [verb, description] : {std::pair<QString, QString>{"cancel", "End them"},
                                            {"hold", "Keep them from starting"},
                                            {"release", "Let held ones start"},
                                            {"requeue", "End them, and queue them again"}}) {
        const Subcommand command = job.add(verb, description, QString("job %1 lab 1234 1235_7").arg(verb));
        const QString& name = command.cluster();
        const QStringList& ids = command.texts("ID", "The jobs");
        command.changes([&, verb = verb](Context& context) { return performAction(Action::onJobs(verb, ids), name, context); });
    }
}

} // namespace hpcdeck
