#include "services/slurm/actions/action.h"

namespace hpcdeck::slurm {
namespace {

ReadBack partitionBecomes(const QString& name, const QString& state)
{
    return [name, state](Slurm& slurm, const std::function<void()>& send) -> QList<Outcome> {
        const auto read = [&] {
            Progress toItsEnd;
            const SharedSnapshot snapshot = slurm.snapshot(toItsEnd, {&queries::partitions()});
            const Partition* partition = snapshot->partition(name);
            return partition != nullptr ? partition->state : QString();
        };
        const QString before = read();
        send();
        const QString after = read();
        if (after.isEmpty()) {
            return {{name}};
        }
        return {{name, resultOf(before == state, after == state), after.toLower()}};
    };
}

ActionSpec setPartitionState(const QString& verb, const QString& summary, const QString& key)
{
    const auto make = [state = verb.toUpper()](const QStringList& partitions, const ActionValues&) {
        const QString& partition = partitions.first();
        return Action{"Set partition " + partition + " to " + state,
                      {{"scontrol", "update", "PartitionName=" + partition, "State=" + state}},
                      partitionBecomes(partition, state)};
    };
    return {verb, summary, key, {}, make};
}

} // namespace

const ActionSet& partitionActions()
{
    static const ActionSet set{
        .noun = "partition",
        .summary = "Set a partition's state",
        .targets = ActionSet::Targets::One,
        .argument = "PARTITION",
        .argumentHelp = "The partition",
        .argumentExample = "main",
        .actions =
            {
                setPartitionState("up", "Let a partition accept new jobs and start them", "u"),
                setPartitionState("drain", "Let a partition start its waiting jobs, but accept no new ones",
                                  "d"),
                setPartitionState("down", "Let a partition accept new jobs, but start none", "D"),
                setPartitionState("inactive", "Let a partition neither accept nor start jobs", "i"),
            },
    };
    return set;
}

} // namespace hpcdeck::slurm
